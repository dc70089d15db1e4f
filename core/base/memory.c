#include "core/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory)
{
	if (memory)
		return memory;
	fputs("perfboard: out of memory\n", stderr);
	abort();
}

void *memory_allocate(size_t count, size_t item_size)
{
	return checked(calloc(count ? count : 1, item_size));
}

void *memory_resize(void *memory, size_t count, size_t item_size)
{
	return checked(reallocarray(memory, count ? count : 1, item_size));
}

void *memory_copy(const void *bytes, size_t size)
{
	char *copy = checked(malloc(size + 1));

	if (size)
		memcpy(copy, bytes, size);
	copy[size] = '\0';
	return copy;
}
