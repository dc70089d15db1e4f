#include "agent/unwind/frame_info.h"

#include "agent/binary/go_table.h"
#include "agent/unwind/code_scan.h"
#include "core/base/memory.h"

enum {
	/* The dynamic linker's entry code, which has no information, is shorter than this. */
	ENTRY_CODE_BYTES = 96
};

struct frame_info {
	const struct elf_file *binary;
	struct binary_place place;
	const struct debug_search *search;
	bool is_go;
	struct go_table go;

	bool has_opened_eh_frame;
	Dwarf_CFI *eh_frame;

	bool has_opened_debug_frame;
	struct debug_match debug;
	Dwarf *dwarf;
};

struct frame_info *frame_info_create(const struct elf_file *binary, struct binary_place place,
				     const struct debug_search *search)
{
	struct frame_info *info = NEW(struct frame_info);

	*info = (struct frame_info){.binary = binary, .place = place, .search = search};
	info->is_go = elf_file_section(binary, ".note.go.buildid", NULL) ||
		      elf_file_section(binary, ".go.buildinfo", NULL);
	if (info->is_go)
		go_table_init(&info->go, binary);
	return info;
}

void frame_info_destroy(struct frame_info *info)
{
	if (!info)
		return;
	dwarf_cfi_end(info->eh_frame);
	dwarf_end(info->dwarf);
	debug_match_deinit(&info->debug);
	free(info);
}

static Dwarf_CFI *eh_frame(struct frame_info *info)
{
	if (!info->has_opened_eh_frame)
		info->eh_frame = dwarf_getcfi_elf(info->binary->elf);
	info->has_opened_eh_frame = true;
	return info->eh_frame;
}

/* libdw decompresses every section as it opens a file, so only one that can help is opened. */
static void open_debug_frame(struct frame_info *info)
{
	const struct elf_file *file = info->binary;

	if (!elf_file_has_debug_section(file, "frame") &&
	    !elf_file_has_debug_section(file, "info")) {
		info->debug = debug_search_find(info->search, file, info->place);
		file = info->debug.file;
	}
	if (file && elf_file_has_debug_section(file, "frame"))
		info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

static Dwarf_CFI *debug_frame(struct frame_info *info)
{
	if (!info->has_opened_debug_frame)
		open_debug_frame(info);
	info->has_opened_debug_frame = true;
	return dwarf_getcfi(info->dwarf);
}

bool frame_info_find(struct frame_info *info, uint64_t elf_addr, struct unwind_rule *out)
{
	uint64_t entry = info->binary->header.e_entry;

	if (info->binary->header.e_machine != arch_elf_machine)
		return false;
	if (unwind_rule_from_cfi(eh_frame(info), elf_addr, out))
		return true;
	if ((entry && elf_addr - entry < ENTRY_CODE_BYTES) ||
	    go_table_starts_stack(&info->go, elf_addr)) {
		*out = (struct unwind_rule){.is_outermost = true};
		return true;
	}
	return unwind_rule_from_cfi(debug_frame(info), elf_addr, out);
}

bool frame_info_derive(struct frame_info *info, uint64_t elf_addr, bool is_return_address,
		       struct unwind_rule *out)
{
	/* Go keeps a frame pointer wherever it makes a call, and that chain has a clear end. */
	if (info->binary->header.e_machine != arch_elf_machine ||
	    (is_return_address && info->is_go))
		return false;

	struct code_view code = elf_file_code_around(info->binary, elf_addr);

	return code_scan_find_rule(&code, elf_addr, is_return_address, out);
}
