#include "agent/recorder/stack_pages.h"

#include <sys/uio.h>
#include <unistd.h>

enum {
	/* As far as a stack copy reaches. */
	SPAN_BYTES = 64 * 1024,
	SMALLEST_PAGE_BYTES = 4096,
	SPAN_PAGES = SPAN_BYTES / SMALLEST_PAGE_BYTES,
};

/* Reading stops at the first page that cannot be read, such as the guard at a stack's end. */
static void touch_span(uint32_t tid, uint64_t first, int64_t step)
{
	struct iovec remote[SPAN_PAGES];
	char bytes[SPAN_PAGES];

	for (int i = 0; i < SPAN_PAGES; i++) {
		/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
		remote[i] = (struct iovec){(void *)(first + (uint64_t)(i * step)), 1};
	}
	process_vm_readv((pid_t)tid, &(struct iovec){bytes, sizeof(bytes)}, 1, remote, SPAN_PAGES,
			 0);
}

void stack_pages_prepare(struct stack_pages *pages, uint32_t tid, uint64_t stack_pointer)
{
	if (pages->lowest_prepared && stack_pointer >= pages->lowest_prepared + SPAN_BYTES / 2)
		return;
	touch_span(tid, stack_pointer, -SMALLEST_PAGE_BYTES);
	pages->lowest_prepared = stack_pointer - SPAN_BYTES;
}

void stack_pages_fill_hole(struct stack_pages *pages, uint32_t tid, uint64_t copy_end)
{
	if (copy_end % SMALLEST_PAGE_BYTES != 0 || copy_end == pages->latest_hole)
		return;
	touch_span(tid, copy_end, SMALLEST_PAGE_BYTES);
	pages->latest_hole = copy_end;
}
