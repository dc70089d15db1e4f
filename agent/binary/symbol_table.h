/* Function symbols by address. An address outside every symbol has none: never a neighbour's. */
#pragma once

#include "agent/binary/elf_file.h"
#include "core/base/text.h"

struct symbol {
	uint64_t start;
	uint64_t end;	  /* equal to `start` if the size is not known */
	const char *name; /* mangled; borrowed from its file, or from the table */
	uint32_t unit;	  /* tells local symbols of different source files apart; 0 if global */
	uint8_t binding;  /* STB_* */
	bool is_resolver; /* of an indirect function */
};

struct symbol_table {
	VECTOR(struct symbol) symbols;
	struct text_list owned_names;
	bool is_of_data; /* it takes variables in place of functions */
};

/* Adds a file's SHT_SYMTAB or SHT_DYNSYM, and returns whether it had functions. */
bool symbol_table_add_elf(struct symbol_table *table, const struct elf_file *file, unsigned type);

/* Adds a symbol, and takes over its name. */
void symbol_table_adopt(struct symbol_table *table, uint64_t start, uint64_t end, char *name);

/* Must follow additions. Of several names for one address, it keeps the one that people write. */
void symbol_table_sort(struct symbol_table *table);

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t elf_addr);

/* The last symbol that starts at or before the address, whatever its size; or NULL. */
const struct symbol *symbol_table_preceding(const struct symbol_table *table, uint64_t elf_addr);

void symbol_table_deinit(struct symbol_table *table);
