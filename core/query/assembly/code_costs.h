/* The cost of a listing's instructions, blocks, loops and calls. Recursion counts once in each. */
#pragma once

#include "core/query/assembly/code_listing.h"
#include "core/query/tally.h"

/* What samples found running below one instruction. */
struct call_cost {
	uint32_t instruction;
	uint32_t function;
	double total;
};

struct code_costs {
	struct cost *instructions; /* owns the next two */
	struct cost *blocks;
	struct cost *loops;		/* with the loops inside them */
	VECTOR(struct call_cost) calls; /* by instruction, then by falling total */
};

void code_costs_init(struct code_costs *costs, const struct weighing *weighing,
		     const struct code_listing *listing, const uint32_t *host_of_frame);
void code_costs_deinit(struct code_costs *costs);
DEFINE_AUTO_DEINIT(code_costs)
