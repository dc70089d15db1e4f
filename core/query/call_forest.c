#include "core/query/call_forest.h"

#include "core/base/memory.h"
#include "core/profile/arrange.h"

/* For each stack, 1 if it has samples or calls one that has, else 0. */
static uint32_t *mark_used_stacks(const struct weighing *weighing)
{
	const struct profile *profile = weighing->profile;
	uint32_t *is_used = NEW_ARRAY(uint32_t, profile->stacks.count);

	for (size_t i = profile->stacks.count; i-- > 0;) {
		uint32_t parent = profile->stacks.items[i].parent;

		is_used[i] |= weighing->stacks[i].samples > 0;
		if (parent != NO_INDEX)
			is_used[parent] |= is_used[i];
	}
	return is_used;
}

/* Adds the frames of the stack's own location below `node`, and returns the innermost one's. */
static uint32_t add_calls(struct call_forest *forest, const struct call_table *table,
			  const uint32_t *numbers, uint32_t node, size_t stack)
{
	for (size_t i = table->starts.items[stack]; i < table->starts.items[stack + 1]; i++) {
		struct call call = table->calls.items[i];

		node = (uint32_t)VECTOR_PUSH(
			forest,
			(struct call_node){
				.function = numbers ? numbers[call.function] : call.function,
				.parent = node,
				.first_child = NO_INDEX,
				.is_inlined = call.is_inlined,
			});
	}
	return node;
}

static void link_children(struct call_forest *forest)
{
	for (size_t i = forest->count; i-- > 1;) {
		struct call_node *node = &forest->items[i];
		struct call_node *parent = &forest->items[node->parent];

		node->total += node->self;
		parent->total += node->total;
		node->next_sibling = parent->first_child;
		parent->first_child = (uint32_t)i;
	}
}

struct call_forest call_forest_create(const struct weighing *weighing, const uint32_t *numbers)
{
	const struct profile *profile = weighing->profile;
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	AUTO_FREE uint32_t *nodes = mark_used_stacks(weighing);
	struct call_forest forest = {0};

	VECTOR_RESERVE(&forest, table->calls.count + 1);
	VECTOR_PUSH(&forest, (struct call_node){.parent = NO_INDEX, .first_child = NO_INDEX});
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		if (!nodes[i])
			continue;
		nodes[i] = add_calls(&forest, table, numbers,
				     parent == NO_INDEX ? 0 : nodes[parent], i);
		forest.items[nodes[i]].self = weighing->stacks[i].value;
		forest.items[nodes[i]].has_samples = weighing->stacks[i].samples > 0;
	}
	link_children(&forest);
	return forest;
}
