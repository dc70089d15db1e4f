/*
 * An interrupt is taken when a slow instruction has finished, so a sample names the one after it.
 * Where that instruction can only be reached from the one before, the cost is moved back.
 */
#pragma once

#include "core/disasm/architecture.h"

/*
 * For each byte of one whole function, how far to move a sample there: the size of the preceding
 * instruction, or zero. The caller frees the array.
 */
uint8_t *skid_table_create(const struct architecture *architecture,
			   const struct code_view *function);
