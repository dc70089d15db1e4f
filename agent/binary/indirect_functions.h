/*
 * glibc exports memcpy and its like only as resolvers, which choose among versions for each CPU.
 * In a stripped library those versions have no symbols, so they get the name that they serve.
 */
#pragma once

#include "agent/binary/symbol_table.h"

/* The table holds the file's exported symbols, and is sorted. It is sorted again afterwards. */
void indirect_functions_add_symbols(struct symbol_table *table, const struct elf_file *file);
