/*
 * Gives each distinct byte string a dense index, counted from zero. It also interns composite
 * keys: pass a struct without padding as the bytes. All zeros is an empty pool.
 */
#pragma once

#include "core/base/map.h"
#include "core/base/vector.h"

/* Owned bytes, followed by a NUL that `size` does not count. */
struct blob {
	char *bytes;
	size_t size;
};

struct string_pool {
	VECTOR(struct blob) strings;
	struct map by_hash;
	size_t hashed_count; /* strings pushed directly are hashed at the next lookup */
};

uint32_t string_pool_intern_bytes(struct string_pool *pool, const void *bytes, size_t size);
uint32_t string_pool_intern(struct string_pool *pool, const char *text);

/* Returns NO_INDEX for bytes that are not in the pool. */
uint32_t string_pool_find(struct string_pool *pool, const void *bytes, size_t size);

/* The text stays in place for as long as the pool lives. */
static inline const char *string_pool_get(const struct string_pool *pool, uint32_t index)
{
	return pool->strings.items[index].bytes;
}

void string_pool_deinit(struct string_pool *pool);
DEFINE_AUTO_DEINIT(string_pool)
