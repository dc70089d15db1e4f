/* On the draining thread: whether an address is in a binary's data, on a stack or on the heap. */
#pragma once

#include "agent/recorder/process_table.h"
#include "agent/waiting/clue.h"

struct data_place {
	enum data_region region;
	struct binary *binary; /* in REGION_STATIC */
	uint64_t elf_addr;
	uint32_t tid; /* whose stack it is; 0 if that is only known to be the first thread's */
};

/* All zeros knows of no stack. */
struct region_finder {
	struct map stack_pages; /* the owner's tid, by process and page */
	struct map latest_page; /* by tid: of its stack pointer, in part */
};

/* Notes the pages that a copy of a stack covers. */
void region_finder_add_stack(struct region_finder *finder, uint32_t pid, uint32_t tid,
			     uint64_t stack_pointer, size_t copied_bytes);

/* All that is not known to be something else is taken for heap. */
struct data_place region_finder_find(const struct region_finder *finder,
				     const struct live_process *process, uint64_t runtime_addr);

void region_finder_deinit(struct region_finder *finder);
