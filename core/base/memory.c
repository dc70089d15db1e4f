#include "core/base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_FROM_BYTES (4U << 20)

static void *checked(void *memory)
{
	if (memory)
		return memory;
	fputs("perfboard: out of memory\n", stderr);
	abort();
}

/* Page faults would otherwise be a third of the time that a query of a large run takes. */
static void *in_huge_pages(void *memory, size_t size)
{
	if (size >= HUGE_FROM_BYTES) {
		size_t offset = (uintptr_t)memory % (uintptr_t)getpagesize();

		madvise((char *)memory - offset, size + offset, MADV_HUGEPAGE);
	}
	return memory;
}

void *memory_allocate(size_t count, size_t item_size)
{
	return in_huge_pages(checked(calloc(count ? count : 1, item_size)), count * item_size);
}

void *memory_resize(void *memory, size_t count, size_t item_size)
{
	return in_huge_pages(checked(reallocarray(memory, count ? count : 1, item_size)),
			     count * item_size);
}

void *memory_copy(const void *bytes, size_t size)
{
	char *copy = checked(malloc(size + 1));

	if (size)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	return copy;
}
