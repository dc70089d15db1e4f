/*
 * From an address to its line and its chain of inlined functions. libdw's own search walks a unit
 * for each address and needs .debug_aranges; this walks each unit and function once, on demand.
 */
#pragma once

#include "agent/binary/dwarf_functions.h"

/* `function` and `file` index the struct dwarf_functions. */
struct dwarf_frame {
	uint32_t function; /* NO_INDEX where there is a line but no function, as in assembly */
	uint32_t file;	   /* or NO_INDEX */
	uint32_t line;
};

struct dwarf_frames {
	struct dwarf_frame *items;
	size_t count;
	size_t capacity;
	bool is_unoptimised; /* their unit was compiled without optimisation */
};

struct dwarf_index;

/* Says whether libdw may look for a unit's .dwo file. */
struct split_gate {
	bool (*may_open)(void *context, Dwarf_Die *unit);
	void *context;
};

/* Borrows `dwarf`. Code said to be below `lowest_address` was discarded by the linker. */
struct dwarf_index *dwarf_index_create(Dwarf *dwarf, uint64_t lowest_address,
				       struct split_gate gate);
void dwarf_index_destroy(struct dwarf_index *index);

/* Replaces `frames` with those at an address, outermost first. There may be none. */
void dwarf_index_lookup(struct dwarf_index *index, uint64_t elf_addr, struct dwarf_frames *frames);

const struct dwarf_functions *dwarf_index_functions(const struct dwarf_index *index);
