/* Everything that names the code of one binary: its debug info, its symbols, or its bare bounds. */
#pragma once

#include "agent/binary/data_names.h"
#include "agent/binary/debuginfod.h"
#include "agent/binary/dwarf_index.h"
#include "agent/binary/go_table.h"
#include "agent/binary/symbol_table.h"
#include "core/profile/profile.h"

struct symbolizer;

/*
 * Takes over `binary`, and borrows the place's owner. `servers` may be NULL. Debug files of other
 * builds go to `warnings`.
 */
struct symbolizer *symbolizer_create(struct elf_file *binary, struct binary_place place,
				     const struct debug_search *search, struct debuginfod *servers,
				     json_t *warnings);
void symbolizer_destroy(struct symbolizer *symbolizer);

/* Whether one that is made for `binary` at `place` would be made of the same bytes. */
bool symbolizer_serves(const struct symbolizer *symbolizer, const struct elf_file *binary,
		       struct binary_place place, const struct debug_search *search);

/* The user ids that the debug files opened so far belong to, apart from the binary itself. */
const struct number_list *symbolizer_debug_authors(const struct symbolizer *symbolizer);

const struct elf_file *symbolizer_binary(const struct symbolizer *symbolizer);
enum module_names symbolizer_names(const struct symbolizer *symbolizer);

/* NULL without debug info. */
struct dwarf_index *symbolizer_dwarf(struct symbolizer *symbolizer);

/* The names of its variables, which are read when they are first asked for. */
struct data_names *symbolizer_data(struct symbolizer *symbolizer);

/* By the table that a Go program keeps even when it is stripped. */
struct go_line symbolizer_go_line(const struct symbolizer *symbolizer, uint64_t elf_addr);

/*
 * The function around an address. Without a symbol, its name is NULL and its bounds are those of
 * its unwind entry. If there is none of those either, it starts and ends at the address.
 */
struct symbol symbolizer_function_at(struct symbolizer *symbolizer, uint64_t elf_addr);
