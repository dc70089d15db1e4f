/* The table of functions and lines that Go's runtime needs, and so no stripping removes. */
#pragma once

#include "agent/binary/symbol_table.h"

/* It borrows from its file. All zeros is a table without functions. */
struct go_table {
	uint64_t function_count;
	uint64_t text_start;
	uint8_t instruction_unit;
	uint8_t entry_bytes; /* of an address or offset in the function table */

	/* Each reaches from its start to the end of the whole. */
	struct cursor names;
	struct cursor units;
	struct cursor paths;
	struct cursor values;
	struct cursor functions;
};

struct go_line {
	const char *path; /* NULL if the table says nothing */
	uint32_t line;
};

/* Reads the layouts of Go 1.16 and later, for 64-bit programs. Any other file gives no functions.
 */
void go_table_init(struct go_table *table, const struct elf_file *file);

void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols);

/* In inlined code, this is the line of the inlined function. */
struct go_line go_table_line(const struct go_table *table, uint64_t elf_addr);

/* How much stack its function has taken at that address. Negative if the table says nothing. */
int32_t go_table_frame_bytes(const struct go_table *table, uint64_t elf_addr);

/* Whether the address is in a function that the runtime begins a stack with. */
bool go_table_starts_stack(const struct go_table *table, uint64_t elf_addr);

/* Whether it is in the function that the runtime makes a goroutine seem to call, to preempt it. */
bool go_table_interrupts(const struct go_table *table, uint64_t elf_addr);
