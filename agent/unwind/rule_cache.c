#include "agent/unwind/rule_cache.h"

enum {
	BLOCK_BYTES = 512,
	/* A longer range is entered only this far; the rest is asked for again when it is needed.
	 */
	BLOCKS_PER_RANGE = 32
};

const struct unwind_rule *rule_cache_find(const struct rule_cache *cache, uint64_t address)
{
	for (uint32_t index = map_get(&cache->first_by_block, address / BLOCK_BYTES);
	     index != NO_INDEX; index = cache->ranges.items[index].next) {
		const struct rule_range *range = &cache->ranges.items[index];

		if (address >= range->start && address < range->end)
			return range->rule;
	}
	return NULL;
}

const struct unwind_rule *rule_cache_add(struct rule_cache *cache, const struct unwind_rule *rule,
					 uint64_t start, uint64_t end)
{
	uint32_t index = string_pool_intern_bytes(&cache->rules, rule, unwind_rule_bytes(rule));
	const struct unwind_rule *copy = (const void *)string_pool_get(&cache->rules, index);
	uint64_t first = start / BLOCK_BYTES;

	for (uint64_t block = first;
	     start < end && block <= (end - 1) / BLOCK_BYTES && block - first < BLOCKS_PER_RANGE;
	     block++) {
		struct rule_range range = {start, end, copy,
					   map_get(&cache->first_by_block, block)};

		map_put(&cache->first_by_block, block,
			(uint32_t)VECTOR_PUSH(&cache->ranges, range));
	}
	return copy;
}

void rule_cache_deinit(struct rule_cache *cache)
{
	string_pool_deinit(&cache->rules);
	vector_deinit(&cache->ranges);
	map_deinit(&cache->first_by_block);
}
