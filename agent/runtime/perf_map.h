/* The entries of a perf map, by address. Where they overlap, the later one counts. */
#pragma once

#include <stdbool.h>

#include "core/base/string_pool.h"

struct perf_map_entry {
	uint64_t start;
	uint64_t size;
	uint32_t name;
};

struct perf_map_link {
	uint32_t entry;
	uint32_t earlier;
};

/* All zeros is an empty map. */
struct perf_map {
	VECTOR(struct perf_map_entry) entries;
	struct string_pool names;

	/* An entry is linked into the one or two aligned blocks of its size class that it touches.
	 */
	VECTOR(struct perf_map_link) links;
	struct map latest_link_by_block;
	uint64_t size_classes;
};

/* Adds "START SIZE NAME", unless the line is malformed or says nothing new. */
void perf_map_add_line(struct perf_map *map, const char *line);

/* The index of the entry at an address, or NO_INDEX. */
uint32_t perf_map_find(const struct perf_map *map, uint64_t runtime_addr);

const char *perf_map_name(const struct perf_map *map, uint32_t entry);
void perf_map_deinit(struct perf_map *map);
