/* How a run's hottest memory instructions move through memory. */
#pragma once

#include "core/query/weighing.h"

struct hot_pattern {
	const struct access_pattern *row; /* the longest of the bursts that most agree with */
	size_t bursts;
	size_t agreeing;
	struct amount cost; /* the CPU time of its block */
	bool is_wasteful;   /* it fetches far more than it uses, from beyond L1 */
};

struct hot_patterns {
	struct hot_pattern *items; /* the costliest first */
	size_t count;
	size_t capacity;
};

/* Appends one for each instruction whose block has samples in the weighing, which is of CPU time.
 */
void hot_patterns_find(const struct weighing *weighing, struct hot_patterns *out);

/* The schema AccessPattern of docs/openapi/memory.yaml. */
json_t *hot_pattern_to_json(const struct weighing *weighing, const struct hot_pattern *pattern);
