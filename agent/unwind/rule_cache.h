/* The rules of one binary, by the ranges of addresses that they hold for. All zeros is empty. */
#pragma once

#include "agent/unwind/rule.h"

struct rule_range {
	uint64_t start;
	uint64_t end;
	const struct unwind_rule *rule;
	uint32_t next; /* in the same block of addresses, or NO_INDEX */
};

struct rule_cache {
	struct string_pool
		rules; /* equal rules are stored once, so the few in use stay in the CPU's cache */
	VECTOR(struct rule_range) ranges;
	struct map first_by_block;
};

/* Returns NULL if no known range holds the address. */
const struct unwind_rule *rule_cache_find(const struct rule_cache *cache, uint64_t address);

/* Returns a copy of the rule's used part, which lasts as long as the cache. The range may be empty.
 */
const struct unwind_rule *rule_cache_add(struct rule_cache *cache, const struct unwind_rule *rule,
					 uint64_t start, uint64_t end);

void rule_cache_deinit(struct rule_cache *cache);
