#include "agent/binary/symbolizer.h"

#include <sys/stat.h>

#include "agent/binary/debug_sections.h"
#include "agent/binary/fde_index.h"
#include "agent/binary/indirect_functions.h"
#include "agent/binary/minidebuginfo.h"
#include "agent/binary/plt.h"
#include "agent/binary/split_dwarf.h"
#include "agent/binary/vdso.h"
#include "agent/process/owned_path.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/profile/problem.h"

struct symbolizer {
	struct elf_file *binary;
	const struct file_owner *owner;
	struct debuginfod *servers;
	bool has_fetched_debug;
	bool has_fetched_shared;
	struct number_list debug_authors;
	struct go_table go;
	struct debug_match debug;
	struct debug_match shared_debug;
	struct elf_file *minidebuginfo;
	const struct elf_file *dwarf_file;
	Dwarf *dwarf;
	Dwarf *shared_dwarf;
	struct dwarf_index *index;
	struct symbol_table symbols;
	bool has_all_symbols;
	struct fde_index fdes;
	bool has_read_fdes;
	struct data_names data;
};

static uint64_t lowest_code_address(const struct elf_file *binary)
{
	uint64_t lowest = UINT64_MAX;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
		    header.sh_addr < lowest)
			lowest = header.sh_addr;
	}
	return lowest == UINT64_MAX ? 1 : lowest;
}

/* Puts the servers' file in the place of a match that has no debug info. Returns whether. */
static bool try_servers(struct symbolizer *symbolizer, const char *build_id,
			struct debug_match *match)
{
	if (match->file && elf_file_has_debug_section(match->file, "str"))
		return false;

	struct debug_match fetched = debuginfod_fetch_debug_file(symbolizer->servers, build_id);
	bool is_fetched = fetched.file;

	if (fetched.file || (fetched.refused_path && !match->file)) {
		debug_match_deinit(match);
		*match = fetched;
	} else {
		debug_match_deinit(&fetched);
	}
	return is_fetched;
}

static void note_author(struct symbolizer *symbolizer, const struct elf_file *file)
{
	struct stat status;

	if (file && fstat(file->fd, &status) == 0)
		VECTOR_PUSH(&symbolizer->debug_authors, status.st_uid);
}

static bool may_open_split(void *context, Dwarf_Die *unit)
{
	struct symbolizer *symbolizer = context;

	return split_dwarf_may_open(symbolizer->dwarf_file, unit, symbolizer->owner,
				    &symbolizer->debug_authors);
}

static void open_dwarf(struct symbolizer *symbolizer, struct elf_file *file,
		       struct binary_place place, const struct debug_search *search)
{
	if (elf_file_has_debug_section(file, "info"))
		symbolizer->dwarf = debug_sections_open(file, DEBUG_FOR_NAMES);
	if (!symbolizer->dwarf)
		return;

	AUTO_FREE char *shared_id = debug_search_shared_build_id(file);

	symbolizer->dwarf_file = file;
	symbolizer->shared_debug = debug_search_find_shared(search, file, place);
	symbolizer->has_fetched_shared =
		try_servers(symbolizer, shared_id, &symbolizer->shared_debug);
	if (symbolizer->shared_debug.file)
		symbolizer->shared_dwarf =
			debug_sections_open(symbolizer->shared_debug.file, DEBUG_FOR_NAMES);
	if (symbolizer->shared_dwarf)
		dwarf_setalt(symbolizer->dwarf, symbolizer->shared_dwarf);
	/* libdw would look for a missing one by itself, anywhere. */
	if (!symbolizer->shared_debug.refused_path &&
	    !(shared_id && !symbolizer->shared_dwarf && owned_path_is_confined()))
		symbolizer->index = dwarf_index_create(
			symbolizer->dwarf, lowest_code_address(symbolizer->binary),
			(struct split_gate){may_open_split, symbolizer});
}

static void read_symbols(struct symbolizer *symbolizer)
{
	struct symbol_table *table = &symbolizer->symbols;
	const struct elf_file *debug_file = symbolizer->debug.file;
	bool has_all = symbol_table_add_elf(table, symbolizer->binary, SHT_SYMTAB) ||
		       (debug_file && symbol_table_add_elf(table, debug_file, SHT_SYMTAB));

	if (!has_all)
		symbolizer->minidebuginfo = minidebuginfo_open(symbolizer->binary);
	if (symbolizer->minidebuginfo)
		has_all = symbol_table_add_elf(table, symbolizer->minidebuginfo, SHT_SYMTAB);
	if (!has_all)
		go_table_add_symbols(&symbolizer->go, table);
	symbolizer->has_all_symbols = has_all;
	symbol_table_add_elf(table, symbolizer->binary, SHT_DYNSYM);
	symbol_table_sort(table);
	if (!has_all)
		indirect_functions_add_symbols(table, symbolizer->binary);
	plt_add_symbols(table, symbolizer->binary);
}

static void report_refusal(const struct debug_match *match, const char *path, json_t *warnings)
{
	if (match->refused_path)
		problem_add(warnings, "debug-file-mismatch",
			    "Use the debug file of this very build; a binary needs a build id or a "
			    "debug link to be matched with one.",
			    "%s was not used, as it does not belong to this build of %s",
			    match->refused_path, path_base(path));
}

struct symbolizer *symbolizer_create(struct elf_file *binary, struct binary_place place,
				     const struct debug_search *search, struct debuginfod *servers,
				     json_t *warnings)
{
	struct symbolizer *symbolizer = NEW(struct symbolizer);

	symbolizer->binary = binary;
	symbolizer->owner = place.owner;
	symbolizer->servers = servers;
	go_table_init(&symbolizer->go, binary);
	open_dwarf(symbolizer, binary, place, search);
	if (!symbolizer->dwarf) {
		symbolizer->debug = debug_search_find(search, binary, place);
		symbolizer->has_fetched_debug =
			try_servers(symbolizer, binary->build_id, &symbolizer->debug);
	}
	if (symbolizer->debug.file)
		open_dwarf(symbolizer, symbolizer->debug.file,
			   (struct binary_place){symbolizer->debug.path, place.root, place.owner},
			   search);
	note_author(symbolizer, symbolizer->debug.file);
	note_author(symbolizer, symbolizer->shared_debug.file);
	report_refusal(&symbolizer->debug, place.path, warnings);
	report_refusal(&symbolizer->shared_debug, place.path, warnings);
	read_symbols(symbolizer);
	if (text_equals(place.path, "[vdso]"))
		vdso_add_symbols(&symbolizer->symbols, binary);
	return symbolizer;
}

void symbolizer_destroy(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	data_names_deinit(&symbolizer->data);
	dwarf_index_destroy(symbolizer->index);
	dwarf_end(symbolizer->dwarf);
	dwarf_end(symbolizer->shared_dwarf);
	symbol_table_deinit(&symbolizer->symbols);
	fde_index_deinit(&symbolizer->fdes);
	elf_file_destroy(symbolizer->minidebuginfo);
	debug_match_deinit(&symbolizer->shared_debug);
	debug_match_deinit(&symbolizer->debug);
	elf_file_destroy(symbolizer->binary);
	vector_deinit(&symbolizer->debug_authors);
	free(symbolizer);
}

/* What the servers gave for one owner, they would give for any. */
bool symbolizer_serves(const struct symbolizer *symbolizer, const struct elf_file *binary,
		       struct binary_place place, const struct debug_search *search)
{
	AUTO(debug_match) struct debug_match debug = {0};

	if (!elf_file_equals(symbolizer->binary, binary))
		return false;
	if (symbolizer->dwarf_file != symbolizer->binary && !symbolizer->has_fetched_debug) {
		debug = debug_search_find(search, binary, place);
		if (!elf_file_equals(symbolizer->debug.file, debug.file))
			return false;
	}
	if (!symbolizer->dwarf_file || symbolizer->has_fetched_shared)
		return true;
	place.path = debug.path ? debug.path : place.path;

	AUTO(debug_match) struct debug_match shared =
		debug_search_find_shared(search, symbolizer->dwarf_file, place);

	return elf_file_equals(symbolizer->shared_debug.file, shared.file);
}

const struct number_list *symbolizer_debug_authors(const struct symbolizer *symbolizer)
{
	return &symbolizer->debug_authors;
}

const struct elf_file *symbolizer_binary(const struct symbolizer *symbolizer)
{
	return symbolizer->binary;
}

enum module_names symbolizer_names(const struct symbolizer *symbolizer)
{
	if (symbolizer->index || symbolizer->go.function_count)
		return NAMES_DEBUG;
	return symbolizer->has_all_symbols ? NAMES_SYMBOLS : NAMES_EXPORTED;
}

struct dwarf_index *symbolizer_dwarf(struct symbolizer *symbolizer)
{
	return symbolizer->index;
}

struct data_names *symbolizer_data(struct symbolizer *symbolizer)
{
	struct symbol_table *table = &symbolizer->data.symbols;

	if (table->is_of_data)
		return &symbolizer->data;
	table->is_of_data = true;
	if (!symbol_table_add_elf(table, symbolizer->binary, SHT_SYMTAB) && symbolizer->debug.file)
		symbol_table_add_elf(table, symbolizer->debug.file, SHT_SYMTAB);
	symbol_table_add_elf(table, symbolizer->binary, SHT_DYNSYM);
	symbol_table_sort(table);
	symbolizer->data.dwarf = symbolizer->index ? symbolizer->dwarf : NULL;
	return &symbolizer->data;
}

struct go_line symbolizer_go_line(const struct symbolizer *symbolizer, uint64_t elf_addr)
{
	return go_table_line(&symbolizer->go, elf_addr);
}

static const struct address_range *find_fde(struct symbolizer *symbolizer, uint64_t elf_addr)
{
	if (!symbolizer->has_read_fdes)
		fde_index_init(&symbolizer->fdes, symbolizer->binary);
	symbolizer->has_read_fdes = true;
	return fde_index_find(&symbolizer->fdes, elf_addr);
}

struct symbol symbolizer_function_at(struct symbolizer *symbolizer, uint64_t elf_addr)
{
	const struct symbol *sized = symbol_table_find(&symbolizer->symbols, elf_addr);

	if (sized)
		return *sized;

	const struct address_range *fde = find_fde(symbolizer, elf_addr);
	const struct symbol *label = symbol_table_preceding(&symbolizer->symbols, elf_addr);
	struct symbol found = {.start = fde ? fde->start : elf_addr,
			       .end = fde ? fde->end : elf_addr};

	if (!label || label->end != label->start)
		return found;
	/* A symbol without a size reaches to the next one, unless some between may be stripped. */
	if (fde ? label->start >= fde->start : symbolizer->has_all_symbols) {
		found.name = label->name;
		found.unit = label->unit;
	}
	return found;
}
