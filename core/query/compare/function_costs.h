/* Each function's cost in one of two paired runs, with how it varies between executions. */
#pragma once

#include "core/query/compare/noise.h"

enum cost_kind {
	COST_SELF,
	COST_TOTAL,
	COST_KIND_COUNT
};

struct function_cost {
	struct sampled_cost kinds[COST_KIND_COUNT];
};

/* For each of the matching's numbers. The caller frees them. */
struct function_cost *function_costs_find(const struct noise_model *model, enum side side);

/* For each frame of a side's weighing, the number of its function. The caller frees them. */
uint32_t *function_numbers_of_frames(const struct pairing *pairing, enum side side);

struct contrast function_costs_contrast(const struct noise_model *model,
					struct function_cost *const costs[SIDE_COUNT],
					uint32_t number, enum cost_kind kind);

static inline bool function_was_sampled(const struct function_cost *cost)
{
	return cost->kinds[COST_TOTAL].samples > 0;
}
