#include "core/query/call_forest.h"

#include "core/base/memory.h"

/* For each stack, 1 if it has samples or calls one that has, else 0. */
static uint32_t *mark_used_stacks(const struct weighing *weighing, size_t *used_count)
{
	const struct profile *profile = weighing->profile;
	uint32_t *is_used = NEW_ARRAY(uint32_t, profile->stacks.count);

	for (size_t i = profile->stacks.count; i-- > 0;) {
		uint32_t parent = profile->stacks.items[i].parent;

		is_used[i] |= weighing->stacks[i].samples > 0;
		*used_count += is_used[i];
		if (parent != NO_INDEX)
			is_used[parent] |= is_used[i];
	}
	return is_used;
}

/* Adds `frame` below those that it was inlined into, and returns its node. */
static uint32_t add_frames(struct call_forest *forest, const struct weighing *weighing,
			   const uint32_t *numbers, uint32_t parent, uint32_t frame)
{
	const struct frame *row = &weighing->profile->frames.items[frame];

	/* No deeper than PROFILE_INLINE_DEPTH_LIMIT. */
	if (row->caller != NO_INDEX)
		parent = add_frames(forest, weighing, numbers, parent, row->caller);
	return (uint32_t)VECTOR_PUSH(
		forest, (struct call_node){
				.function = numbers ? numbers[row->function] : row->function,
				.parent = parent,
				.first_child = NO_INDEX,
				.is_inlined = weighing_is_inlined(weighing, frame),
			});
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
	size_t used_count = 0;
	AUTO_FREE uint32_t *nodes = mark_used_stacks(weighing, &used_count);
	struct call_forest forest = {0};

	/* With room for inlined functions. What is not used costs no memory. */
	VECTOR_RESERVE(&forest, 2 * used_count + 1);
	VECTOR_PUSH(&forest, (struct call_node){0, 0, NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX});
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		if (!nodes[i])
			continue;
		nodes[i] =
			add_frames(&forest, weighing, numbers,
				   parent == NO_INDEX ? 0 : nodes[parent], stack_frame(profile, i));
		forest.items[nodes[i]].self = weighing->stacks[i].value;
		forest.items[nodes[i]].has_samples = weighing->stacks[i].samples > 0;
	}
	link_children(&forest);
	return forest;
}
