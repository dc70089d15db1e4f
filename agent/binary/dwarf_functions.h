/* The functions and source files that DWARF entries stand for, each given a dense index. */
#pragma once

#include <elfutils/libdw.h>

#include "agent/binary/demangle.h"
#include "core/base/string_pool.h"

struct dwarf_function {
	struct function_name name;
	uint32_t file; /* or NO_INDEX */
	uint32_t line;
	bool is_plain_c; /* its ELF symbol may be a better known alias of its name */
};

struct entry_list {
	Dwarf_Die *items;
	size_t count;
	size_t capacity;
};

struct dwarf_functions {
	VECTOR(struct dwarf_function) functions;
	struct string_pool paths;

	/* Caches, keyed by where libdw keeps the entry or the name. */
	struct map function_by_entry;
	struct map path_by_name;
	struct map children_by_entry;
	VECTOR(struct entry_list) child_lists;
};

/* For a subprogram or an inlined subroutine. All copies of a function give one index. */
uint32_t dwarf_functions_add(struct dwarf_functions *set, Dwarf_Die *entry);

/* For a file name from `unit`'s line table, which may be relative or NULL. */
uint32_t dwarf_functions_add_path(struct dwarf_functions *set, Dwarf_Die *unit, const char *name);

/* For the file in an attribute such as DW_AT_call_file, which may be NULL. */
uint32_t dwarf_functions_add_file(struct dwarf_functions *set, Dwarf_Attribute *attribute);

/* A number in an attribute, or 0 if that is NULL. */
uint32_t dwarf_attribute_number(Dwarf_Attribute *attribute);

void dwarf_functions_deinit(struct dwarf_functions *set);
