/* Linkers give PLT stubs no symbols. Each is named after what its jump is relocated to. */
#pragma once

#include "agent/binary/symbol_table.h"

/* Adds "NAME@plt" for each stub to a table that is sorted, and sorts it again. */
void plt_add_symbols(struct symbol_table *table, const struct elf_file *file);
