#include "core/base/map.h"

#include <string.h>

#include "core/base/memory.h"

enum {
	FIRST_CAPACITY = 16
};

static void map_grow(struct map *map)
{
	struct map old = *map;

	map->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
	map->entries = memory_resize(NULL, map->capacity, sizeof(*map->entries));
	memset(map->entries, 0xff, map->capacity * sizeof(*map->entries));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.entries[i].value != NO_INDEX)
			*map_probe(map, old.entries[i].key) = old.entries[i];
	}
	free(old.entries);
}

void map_put(struct map *map, uint64_t key, uint32_t value)
{
	if ((map->count + 1) * 2 > map->capacity)
		map_grow(map);

	struct map_entry *entry = map_probe(map, key);

	map->count += entry->value == NO_INDEX;
	*entry = (struct map_entry){key, value};
}

void map_remove(struct map *map, uint64_t key)
{
	if (map_get(map, key) == NO_INDEX)
		return;

	size_t mask = map->capacity - 1;
	size_t hole = (size_t)(map_probe(map, key) - map->entries);

	/* Entries that probed past the hole move back into it, so that no tombstone is needed. */
	for (size_t slot = (hole + 1) & mask; map->entries[slot].value != NO_INDEX;
	     slot = (slot + 1) & mask) {
		size_t home = map_home(map, map->entries[slot].key);

		if (((slot - home) & mask) >= ((slot - hole) & mask)) {
			map->entries[hole] = map->entries[slot];
			hole = slot;
		}
	}
	map->entries[hole].value = NO_INDEX;
	map->count--;
}

void map_deinit(struct map *map)
{
	free(map->entries);
	*map = (struct map){0};
}
