/* The vDSO is stripped, and a function that it exports may be a mere jump to one that it does not.
 */
#pragma once

#include "agent/binary/symbol_table.h"

/* Gives each such function the exported name. The table is sorted before, and after. */
void vdso_add_symbols(struct symbol_table *table, const struct elf_file *file);

/* That of this process, or NULL. */
struct elf_file *vdso_open_own(void);
