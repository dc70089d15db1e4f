#include "agent/runtime/perf_map.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

enum {
	SMALLEST_CLASS = 6,
	LARGEST_CLASS = 32
};

static uint64_t block_key(uint64_t block, unsigned size_class)
{
	return block << SMALLEST_CLASS | size_class;
}

static void add_entry(struct perf_map *map, struct perf_map_entry entry)
{
	uint32_t index = (uint32_t)VECTOR_PUSH(&map->entries, entry);
	unsigned size_class = SMALLEST_CLASS;

	while (entry.size > 1ULL << size_class)
		size_class++;
	map->size_classes |= 1ULL << size_class;
	for (uint64_t block = entry.start >> size_class;
	     block <= (entry.start + entry.size - 1) >> size_class; block++) {
		uint64_t key = block_key(block, size_class);
		struct perf_map_link link = {index, map_get(&map->latest_link_by_block, key)};

		map_put(&map->latest_link_by_block, key, (uint32_t)VECTOR_PUSH(&map->links, link));
	}
}

static bool read_number(const char **text, uint64_t *out)
{
	const char *digits = *text + strspn(*text, " \t");
	char *end = NULL;

	*out = strtoull(digits, &end, 16);
	*text = end;
	return isxdigit((unsigned char)*digits) && isblank((unsigned char)*end);
}

static bool is_repeated(const struct perf_map *map, const struct perf_map_entry *entry)
{
	uint32_t index = perf_map_find(map, entry->start);
	const struct perf_map_entry *known = index == NO_INDEX ? NULL : &map->entries.items[index];

	return known && known->start == entry->start && known->size == entry->size &&
	       known->name == entry->name;
}

void perf_map_add_line(struct perf_map *map, const char *line)
{
	struct perf_map_entry entry = {0};

	if (text_starts_with(line, BYTE_ORDER_MARK))
		line += strlen(BYTE_ORDER_MARK);
	if (!read_number(&line, &entry.start) || !read_number(&line, &entry.size) ||
	    entry.size > 1ULL << LARGEST_CLASS || entry.start + entry.size <= entry.start)
		return;

	AUTO_FREE char *name = text_trim(line);

	if (!name[0])
		return;
	entry.name = string_pool_intern(&map->names, name);
	if (!is_repeated(map, &entry))
		add_entry(map, entry);
}

static uint32_t find_in_class(const struct perf_map *map, uint64_t address, unsigned size_class)
{
	uint32_t link =
		map_get(&map->latest_link_by_block, block_key(address >> size_class, size_class));

	for (; link != NO_INDEX; link = map->links.items[link].earlier) {
		uint32_t index = map->links.items[link].entry;

		if (address - map->entries.items[index].start < map->entries.items[index].size)
			return index;
	}
	return NO_INDEX;
}

uint32_t perf_map_find(const struct perf_map *map, uint64_t runtime_addr)
{
	uint32_t latest = NO_INDEX;

	for (uint64_t classes = map->size_classes; classes; classes &= classes - 1) {
		uint32_t found =
			find_in_class(map, runtime_addr, (unsigned)__builtin_ctzll(classes));

		if (found != NO_INDEX && (latest == NO_INDEX || found > latest))
			latest = found;
	}
	return latest;
}

const char *perf_map_name(const struct perf_map *map, uint32_t entry)
{
	return string_pool_get(&map->names, map->entries.items[entry].name);
}

void perf_map_deinit(struct perf_map *map)
{
	vector_deinit(&map->entries);
	string_pool_deinit(&map->names);
	vector_deinit(&map->links);
	map_deinit(&map->latest_link_by_block);
	map->size_classes = 0;
}
