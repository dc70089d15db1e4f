/* Weighed stacks with one function in each node: what trees and calls are made from. */
#pragma once

#include "core/query/weighing.h"

/* Siblings may have the same function, as it may be called from several places. */
struct call_node {
	double self;
	double total;
	uint32_t function : 30;
	bool has_samples : 1; /* of its own */
	bool is_inlined : 1;
	uint32_t parent; /* an earlier node; NO_INDEX for node 0 */
	uint32_t first_child;
	uint32_t next_sibling;
};

/* Node 0 has no function, and stands for the whole selection. All others lead to samples. */
struct call_forest {
	struct call_node *items;
	size_t count;
	size_t capacity;
};

/* `numbers` renames each function, unless it is NULL. Release the result with vector_deinit(). */
struct call_forest call_forest_create(const struct weighing *weighing, const uint32_t *numbers);
