/* Names for addresses of static data, as the source would write them: `shards[3].lock`. */
#pragma once

#include <elfutils/libdw.h>

#include "agent/binary/symbol_table.h"
#include "core/base/map.h"

/* Whether a type of this name is to be named as a whole, and not by its members. */
typedef bool type_is_whole(const char *name);

/* Set `dwarf`, which is borrowed and may be NULL, and add and sort the symbols. */
struct data_names {
	struct symbol_table symbols;
	Dwarf *dwarf;

	/* Units are read only until the wanted variable is found. */
	Dwarf_CU *latest_unit;
	bool has_read_all;
	size_t entries_read;
	struct map type_by_address;
	VECTOR(Dwarf_Die) types;
};

/* Without debug info it gives `shards+0xc0`, and without a symbol NULL. The caller frees it. */
char *data_names_find(struct data_names *names, uint64_t elf_addr, type_is_whole *is_whole);

void data_names_deinit(struct data_names *names);
