/* What a comparison finds about each function. It outlives the runs and their pairing. */
#pragma once

#include "core/query/compare/fairness.h"
#include "core/query/compare/presence.h"

struct compared_function {
	struct paired_names names;
	uint32_t own_ids[SIDE_COUNT]; /* NO_INDEX in a run that did not sample it */
	enum presence presence;
	bool is_own; /* see ownership.h */
	bool has_noise[COST_KIND_COUNT];
	bool is_significant[COST_KIND_COUNT];
	struct contrast costs[COST_KIND_COUNT];
};

struct compared_functions {
	VECTOR(struct compared_function) rows; /* those that either run sampled, by rising id */
	struct string_pool texts;	       /* owns the rows' names */
};

/* May add to the trial's notes. */
struct compared_functions compared_functions_find(struct trial *trial);
void compared_functions_deinit(struct compared_functions *functions);
