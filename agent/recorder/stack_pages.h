/*
 * The kernel's copy of a stack stops at the first page that was never touched, as in the middle of
 * a large, little used buffer. Reading such a page from outside maps the shared zero page there,
 * which costs the program no memory and changes nothing that it can see. Later copies are whole.
 */
#pragma once

#include <stdint.h>

/* What has been done for one thread. */
struct stack_pages {
	uint64_t lowest_prepared;
	uint64_t latest_hole;
};

/* Maps the pages that the stack will grow into next. */
void stack_pages_prepare(struct stack_pages *pages, uint32_t tid, uint64_t stack_pointer);

/* For a copy that ended too early, at `copy_end`: maps the pages from there up. */
void stack_pages_fill_hole(struct stack_pages *pages, uint32_t tid, uint64_t copy_end);
