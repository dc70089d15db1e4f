/* A sampled program's file: its symbols, debug info, unwind rules and Go's table. */
#include "agent/binary/symbolizer.h"
#include "agent/unwind/frame_info.h"
#include "tests/fuzz/fuzz.h"

enum {
	ADDRESS_LIMIT = 48
};

static bool is_never_whole(const char *name)
{
	(void)name;
	return false;
}

static void read_frames(struct dwarf_index *index, uint64_t elf_addr)
{
	const struct dwarf_functions *known = dwarf_index_functions(index);
	struct dwarf_frames frames = {0};

	dwarf_index_lookup(index, elf_addr, &frames);
	VECTOR_EACH(frame, &frames) {
		if (frame->function != NO_INDEX &&
		    (frame->function >= known->functions.count ||
		     !known->functions.items[frame->function].name.name))
			abort();
	}
	vector_deinit(&frames);
}

static void name_code(struct symbolizer *symbolizer, uint64_t elf_addr)
{
	struct symbol symbol = symbolizer_function_at(symbolizer, elf_addr);

	if (symbol.name) {
		struct function_name name = function_name_from_symbol(symbol.name);

		function_name_deinit(&name);
	}
	if (symbolizer_dwarf(symbolizer))
		read_frames(symbolizer_dwarf(symbolizer), elf_addr);
	symbolizer_go_line(symbolizer, elf_addr);
	free(elf_file_copy_code(symbolizer_binary(symbolizer), symbol.start,
				symbol.end - symbol.start));
}

static void name_data(struct symbolizer *symbolizer)
{
	struct data_names *names = symbolizer_data(symbolizer);

	for (size_t i = 0; i < names->symbols.symbols.count && i < ADDRESS_LIMIT; i++) {
		const struct symbol *variable = &names->symbols.symbols.items[i];

		free(data_names_find(names, variable->end - 1, is_never_whole));
	}
}

static void find_rules(struct frame_info *info, uint64_t elf_addr)
{
	uint32_t frame_bytes = 0;

	frame_info_find(info, elf_addr, elf_addr & 1);
	frame_info_frame_size(info, elf_addr, &frame_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const struct debug_search search = {0};
	AUTO_FREE char *path = fuzz_fresh_path("program");
	const struct binary_place place = {path};

	elf_version(EV_CURRENT);
	fuzz_write_file(path, bytes, size);

	/* As in the recorder, the unwinder and the namer each open their own. */
	AUTO(elf_file) struct elf_file *file = elf_file_open_path(path);

	if (!file || file->code_segments.count == 0)
		return 0;

	AUTO_JSON json_t *warnings = json_array();
	struct symbolizer *symbolizer =
		symbolizer_create(elf_file_open_path(path), place, &search, NULL, warnings);
	struct frame_info *info = frame_info_create(file, place, &search);
	const GElf_Phdr *code = &file->code_segments.items[0];

	for (uint64_t i = 0; i < ADDRESS_LIMIT; i++) {
		uint64_t elf_addr = code->p_vaddr + i * (code->p_memsz / ADDRESS_LIMIT + 1);

		name_code(symbolizer, elf_addr);
		find_rules(info, elf_addr);
	}
	name_data(symbolizer);
	frame_info_destroy(info);
	symbolizer_destroy(symbolizer);
	return 0;
}
