/*
 * A hash map from 64-bit keys to 32-bit indexes into some vector. All zeros is an empty map.
 * Longer keys are turned into indexes by a string pool.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/scope.h"

/* "No row", in a map and in every table. */
#define NO_INDEX UINT32_MAX

struct __attribute__((packed, aligned(4))) map_entry {
	uint64_t key;
	uint32_t value; /* NO_INDEX in a free entry */
};

struct map {
	struct map_entry *entries;
	size_t count;
	size_t capacity; /* zero or a power of two */
};

static inline uint64_t map_pair_key(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

static inline size_t map_home(const struct map *map, uint64_t key)
{
	/* Two rounds, as pairs of small indexes would otherwise crowd into runs of entries. */
	key *= 0x9e3779b97f4a7c15U;
	key = (key ^ key >> 32) * 0xd6e8feb86659fd93U;
	return (size_t)(key >> 32) & (map->capacity - 1);
}

/* The entry that holds `key`, or the free one where it belongs. The capacity is not zero. */
static inline struct map_entry *map_probe(const struct map *map, uint64_t key)
{
	size_t slot = map_home(map, key);

	while (map->entries[slot].value != NO_INDEX && map->entries[slot].key != key)
		slot = (slot + 1) & (map->capacity - 1);
	return &map->entries[slot];
}

/* Returns NO_INDEX for a key that is absent. Inline, as the recorder calls it for each frame. */
static inline uint32_t map_get(const struct map *map, uint64_t key)
{
	return map->capacity ? map_probe(map, key)->value : NO_INDEX;
}

/* Adds or replaces. `value` is not NO_INDEX. */
void map_put(struct map *map, uint64_t key, uint32_t value);
void map_remove(struct map *map, uint64_t key);

void map_deinit(struct map *map);
DEFINE_AUTO_DEINIT(map)
