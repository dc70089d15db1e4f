/* Whether two runs can fairly be compared, and which is faster. */
#pragma once

#include "core/query/pairing.h"

/* Sets a comparison's "verdict", "text", "reasons", "change" and "noise". */
void verdict_set(json_t *json, const struct weighing runs[SIDE_COUNT]);

/* A run's cost for one start of the program. */
static inline double per_execution(const struct weighing *run, double value)
{
	size_t count = run->profile->executions.count;

	return count ? value / (double)count : value;
}
