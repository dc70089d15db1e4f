/* Whether a function that only one run sampled is news. */
#pragma once

#include "core/query/compare/function_costs.h"

/* docs/comparing.md says what these mean. */
enum presence {
	PRESENCE_BOTH,
	PRESENCE_NEW,
	PRESENCE_VANISHED,
	PRESENCE_RARE,
	PRESENCE_MOVED,
	PRESENCE_UNMATCHED,
	PRESENCE_COUNT
};

extern const char *const presence_names[PRESENCE_COUNT];

/* For each of the matching's numbers. The caller frees them. */
enum presence *presence_find(const struct noise_model *model,
			     struct function_cost *const costs[SIDE_COUNT]);
