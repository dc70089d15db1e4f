#include "core/base/string_pool.h"

#include <stdbool.h>
#include <string.h>

#include "core/base/memory.h"

static uint64_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = size;

	while (size) {
		uint64_t word = 0;
		size_t step = size < sizeof(word) ? size : sizeof(word);

		memcpy(&word, bytes, step);
		hash = (hash ^ word) * 0xff51afd7ed558ccdU;
		hash ^= hash >> 29;
		bytes += step;
		size -= step;
	}
	return hash;
}

static bool blob_equals(const struct blob *blob, const void *bytes, size_t size)
{
	return blob->size == size && (size == 0 || memcmp(blob->bytes, bytes, size) == 0);
}

/* The key under which these bytes are, or would be. Colliding strings take the next key. */
static uint64_t find_key(const struct string_pool *pool, const void *bytes, size_t size)
{
	for (uint64_t key = hash_bytes(bytes, size);; key++) {
		uint32_t index = map_get(&pool->by_hash, key);

		if (index == NO_INDEX || blob_equals(&pool->strings.items[index], bytes, size))
			return key;
	}
}

uint32_t string_pool_find(struct string_pool *pool, const void *bytes, size_t size)
{
	for (; pool->hashed_count < pool->strings.count; pool->hashed_count++) {
		const struct blob *blob = &pool->strings.items[pool->hashed_count];

		map_put(&pool->by_hash, find_key(pool, blob->bytes, blob->size),
			(uint32_t)pool->hashed_count);
	}
	return map_get(&pool->by_hash, find_key(pool, bytes, size));
}

uint32_t string_pool_intern_bytes(struct string_pool *pool, const void *bytes, size_t size)
{
	uint32_t index = string_pool_find(pool, bytes, size);

	if (index != NO_INDEX)
		return index;
	return (uint32_t)VECTOR_PUSH(&pool->strings, (struct blob){memory_copy(bytes, size), size});
}

uint32_t string_pool_intern(struct string_pool *pool, const char *text)
{
	return string_pool_intern_bytes(pool, text, strlen(text));
}

void string_pool_deinit(struct string_pool *pool)
{
	VECTOR_EACH(blob, &pool->strings)
		free(blob->bytes);
	vector_deinit(&pool->strings);
	map_deinit(&pool->by_hash);
	pool->hashed_count = 0;
}
