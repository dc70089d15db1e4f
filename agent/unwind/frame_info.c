#include "agent/unwind/frame_info.h"

#include "agent/binary/debug_sections.h"
#include "agent/binary/fde_index.h"
#include "agent/binary/go_table.h"
#include "agent/unwind/aarch64_rules.h"
#include "agent/unwind/code_scan.h"
#include "agent/unwind/frame_size.h"
#include "agent/unwind/rule_cache.h"
#include "core/base/memory.h"

enum {
	/* The dynamic linker's entry code, which has no information, is shorter than this. */
	ENTRY_CODE_BYTES = 96,
	GO_FRAME_LIMIT_BYTES = 1 << 30,
	NO_FRAME_SIZE = INT32_MAX,
};

struct frame_info {
	struct elf_file *binary;
	struct binary_place place;
	const struct debug_search *search;
	bool is_go;
	struct go_table go;
	struct rule_cache rules;

	bool has_opened_eh_frame;
	Dwarf_CFI *eh_frame;

	bool has_opened_debug_frame;
	struct debug_match debug;
	Dwarf *dwarf;

	bool has_read_functions;
	struct fde_index functions;
	struct map frame_sizes;
};

struct frame_info *frame_info_create(struct elf_file *binary, struct binary_place place,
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
	rule_cache_deinit(&info->rules);
	fde_index_deinit(&info->functions);
	map_deinit(&info->frame_sizes);
	free(info);
}

static Dwarf_CFI *eh_frame(struct frame_info *info)
{
	if (!info->has_opened_eh_frame)
		info->eh_frame = dwarf_getcfi_elf(info->binary->elf);
	info->has_opened_eh_frame = true;
	return info->eh_frame;
}

static void open_debug_frame(struct frame_info *info)
{
	struct elf_file *file = info->binary;

	if (!elf_file_has_debug_section(file, "frame") &&
	    !elf_file_has_debug_section(file, "info")) {
		info->debug = debug_search_find(info->search, file, info->place);
		file = info->debug.file;
	}
	if (file && elf_file_has_debug_section(file, "frame"))
		info->dwarf = debug_sections_open(file, DEBUG_FOR_FRAMES);
}

static Dwarf_CFI *debug_frame(struct frame_info *info)
{
	if (!info->has_opened_debug_frame)
		open_debug_frame(info);
	info->has_opened_debug_frame = true;
	return dwarf_getcfi(info->dwarf);
}

/* On AArch64, Go saves the frame pointer below the stack pointer, where no copy has it. */
static bool read_go_rule(const struct frame_info *info, uint64_t elf_addr, struct unwind_rule *out,
			 uint64_t *end)
{
	int32_t frame_bytes = info->binary->arch == &arch_aarch64
				      ? go_table_frame_bytes(&info->go, elf_addr)
				      : -1;

	if (frame_bytes < 0 || frame_bytes > GO_FRAME_LIMIT_BYTES)
		return false;
	*out = aarch64_go_rule(frame_bytes, go_table_interrupts(&info->go, elf_addr));
	*end = elf_addr;
	return true;
}

static bool read_rule(struct frame_info *info, uint64_t elf_addr, struct unwind_rule *out,
		      uint64_t *end)
{
	uint64_t entry = info->binary->header.e_entry;

	if (unwind_rule_from_cfi(info->binary->arch, eh_frame(info), elf_addr, out, end))
		return true;
	if ((entry && elf_addr - entry < ENTRY_CODE_BYTES) ||
	    go_table_starts_stack(&info->go, elf_addr)) {
		*out = (struct unwind_rule){.is_outermost = true};
		*end = elf_addr;
		return true;
	}
	return read_go_rule(info, elf_addr, out, end) ||
	       unwind_rule_from_cfi(info->binary->arch, debug_frame(info), elf_addr, out, end);
}

static bool derive_rule(struct frame_info *info, uint64_t elf_addr, bool is_return_address,
			struct unwind_rule *out)
{
	struct code_view code = elf_file_code_around(info->binary, elf_addr);

	if (!is_return_address || !info->is_go)
		return code_scan_find_rule(info->binary->arch, &code, elf_addr, is_return_address,
					   out);
	/*
	 * Go keeps a frame pointer wherever it makes a call, and that chain has a clear end, so it
	 * is followed without a rule. But a function that was interrupted may have no frame.
	 */
	*out = unwind_rule_frame_pointer(info->binary->arch);
	return go_table_interrupts(&info->go, elf_addr - 1);
}

static const struct unwind_rule *find_rule(struct frame_info *info, uint64_t elf_addr,
					   bool is_return_address)
{
	/* A call may be its function's last instruction, so what follows it may be another's. */
	uint64_t inside = elf_addr - is_return_address;
	const struct unwind_rule *known = rule_cache_find(&info->rules, inside);
	struct unwind_rule rule;
	uint64_t end = 0;

	if (known)
		return known;

	bool is_described = read_rule(info, inside, &rule, &end);

	if (!is_described && !derive_rule(info, elf_addr, is_return_address, &rule))
		return NULL;
	rule.is_signal |= go_table_interrupts(&info->go, inside);
	return rule_cache_add(&info->rules, &rule, inside, is_described ? end : inside);
}

static const struct unwind_rule *find_aarch64_rule(struct frame_info *info, uint64_t elf_addr,
						   bool is_return_address)
{
	struct code_view code = elf_file_code_around(info->binary, elf_addr);
	struct unwind_rule better;

	/* What a kernel states for its signal frame, if anything, leaves out the interrupted code.
	 */
	if (aarch64_signal_rule(&code, elf_addr, &better))
		return rule_cache_add(&info->rules, &better, elf_addr, elf_addr);

	const struct unwind_rule *rule = find_rule(info, elf_addr, is_return_address);

	if (rule && !is_return_address && !info->is_go && !rule->is_outermost &&
	    aarch64_rule_is_stale(rule, &code, elf_addr) &&
	    code_scan_find_rule(&arch_aarch64, &code, elf_addr, false, &better))
		return rule_cache_add(&info->rules, &better, elf_addr, elf_addr);
	return rule;
}

const struct unwind_rule *frame_info_find(struct frame_info *info, uint64_t elf_addr,
					  bool is_return_address)
{
	if (info->binary->arch == &arch_aarch64)
		return find_aarch64_rule(info, elf_addr, is_return_address);
	return info->binary->arch ? find_rule(info, elf_addr, is_return_address) : NULL;
}

struct code_view frame_info_function(struct frame_info *info, uint64_t elf_addr)
{
	if (!info->has_read_functions)
		fde_index_init(&info->functions, info->binary);
	info->has_read_functions = true;

	const struct address_range *range = fde_index_find(&info->functions, elf_addr);

	return range ? elf_file_code(info->binary, range->start, range->end - range->start)
		     : (struct code_view){0};
}

static uint32_t find_frame_size(struct frame_info *info, uint64_t elf_addr)
{
	struct code_view code = frame_info_function(info, elf_addr - 1);
	uint32_t size = 0;

	if (!code.size || !info->binary->arch)
		return NO_FRAME_SIZE;
	return frame_size_at(info->binary->arch->instructions, &code, elf_addr, &size)
		       ? size
		       : NO_FRAME_SIZE;
}

bool frame_info_frame_size(struct frame_info *info, uint64_t elf_addr, uint32_t *out)
{
	*out = map_get(&info->frame_sizes, elf_addr);
	if (*out == NO_INDEX) {
		*out = find_frame_size(info, elf_addr);
		map_put(&info->frame_sizes, elf_addr, *out);
	}
	return *out != NO_FRAME_SIZE;
}
