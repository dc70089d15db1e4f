#include "agent/waiting/data_region.h"

#include <sys/param.h>

enum {
	/* The unit in which stacks are remembered. The kernel's pages may be larger. */
	PAGE_SHIFT = 12,
	/* Segments of one binary lie side by side, so its data follows its code closely. */
	MAPPING_LOOKBACK = 4,
	/* A copy runs on past a stack's top into whatever is mapped there. */
	TRUSTED_COPY_BYTES = 8192,
	PAGE_LIMIT = 1 << 20,
};

/* Process ids have 22 bits, and pages of user space 35 in all but the largest machines. */
static uint64_t page_key(uint32_t pid, uint64_t page)
{
	return page << 22 ^ pid;
}

void region_finder_add_stack(struct region_finder *finder, uint32_t pid, uint32_t tid,
			     uint64_t stack_pointer, size_t copied_bytes)
{
	uint64_t first = stack_pointer >> PAGE_SHIFT;

	if (!copied_bytes || map_get(&finder->latest_page, tid) == (first & INT32_MAX))
		return;
	if (finder->stack_pages.count > PAGE_LIMIT)
		region_finder_deinit(finder);
	map_put(&finder->latest_page, tid, first & INT32_MAX);

	uint64_t last = (stack_pointer + MIN(copied_bytes, TRUSTED_COPY_BYTES) - 1) >> PAGE_SHIFT;

	for (uint64_t page = first; page <= last; page++)
		map_put(&finder->stack_pages, page_key(pid, page), tid);
}

/* Only the first thread's stack lies above every library. */
static bool is_above_libraries(const struct address_space *space, size_t mappings_below)
{
	const struct mapping *items = space->mappings.items;

	for (size_t i = mappings_below; i < space->mappings.count; i++) {
		if (items[i].binary->kind == MODULE_FILE)
			return false;
	}
	return mappings_below && items[0].binary->file && items[0].binary->file->has_interpreter;
}

struct data_place region_finder_find(const struct region_finder *finder,
				     const struct live_process *process, uint64_t runtime_addr)
{
	const struct address_space *space = &process->space;
	size_t below = VECTOR_UPPER_BOUND(&space->mappings, start, runtime_addr);

	for (size_t back = 1; back <= below && back <= MAPPING_LOOKBACK; back++) {
		const struct mapping *mapping = &space->mappings.items[below - back];
		const struct elf_file *file = mapping->binary->file;
		uint64_t elf_addr = runtime_addr - mapping->bias;

		if (file && elf_addr >= file->data_start && elf_addr < file->data_end)
			return (struct data_place){REGION_STATIC, mapping->binary, elf_addr};
	}

	uint32_t tid =
		map_get(&finder->stack_pages, page_key(process->pid, runtime_addr >> PAGE_SHIFT));

	if (tid != NO_INDEX)
		return (struct data_place){REGION_STACK, .tid = tid};
	return (struct data_place){is_above_libraries(space, below) ? REGION_STACK : REGION_HEAP};
}

void region_finder_deinit(struct region_finder *finder)
{
	map_deinit(&finder->stack_pages);
	map_deinit(&finder->latest_page);
	*finder = (struct region_finder){0};
}
