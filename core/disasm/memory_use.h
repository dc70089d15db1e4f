/* How an x86-64 instruction uses memory. */
#pragma once

#include "core/disasm/instruction.h"

/* Whether the first instruction reads and then writes one place, as `add %eax, (%rdi)` does. */
bool instruction_modifies_memory(const struct code_view *code);
