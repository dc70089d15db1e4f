/*
 * Allocation that never returns NULL. Input is checked against limits before it sizes an
 * allocation, so running out of memory is not an error that a caller could mend: it aborts.
 */
#pragma once

#include <stddef.h>

/* Returns `count` zeroed items. */
void *memory_allocate(size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Resizes to `count` items. Added items are not zeroed. */
void *memory_resize(void *memory, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Copies `size` bytes and puts a NUL after them. */
void *memory_copy(const void *bytes, size_t size) __attribute__((returns_nonnull));

/* Starts to load memory into the cache. */
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	/* Without an effect, GCC would drop every call of a function that only prefetches. */
	__asm__ volatile("");
}

#define NEW(type) ((type *)memory_allocate(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_allocate(count, sizeof(type)))
