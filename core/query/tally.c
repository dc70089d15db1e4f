#include "core/query/tally.h"

#include "core/base/memory.h"

/* A stack, linked to the stacks that it calls. Those without samples are left out. */
struct tree_node {
	struct amount below; /* its own samples and its descendants' */
	uint32_t frame; /* this and `parent` are copies, which spare the walk two cache misses */
	uint32_t parent;
	uint32_t first_child;
	uint32_t next_sibling;
};

struct walk {
	const struct profile *profile;
	const uint32_t *group_of_frame;
	struct tree_node *nodes;
	uint32_t *open_frames; /* for each group, its frames on the path from the root */
	struct cost *costs;
};

/* Returns the first root. Children follow their parents, so one pass backwards sums them. */
static uint32_t link_tree(const struct weighing *weighing, struct tree_node *nodes)
{
	const struct profile *profile = weighing->profile;
	uint32_t first_root = NO_INDEX;

	for (size_t i = 0; i < profile->stacks.count; i++)
		nodes[i] = (struct tree_node){weighing->stacks[i], stack_frame(profile, i),
					      profile->stacks.items[i].parent, NO_INDEX, NO_INDEX};
	for (size_t i = profile->stacks.count; i-- > 0;) {
		uint32_t parent = nodes[i].parent;
		uint32_t *first = parent == NO_INDEX ? &first_root : &nodes[parent].first_child;

		if (nodes[i].below.samples == 0)
			continue;
		nodes[i].next_sibling = *first;
		*first = (uint32_t)i;
		if (parent != NO_INDEX)
			amount_add(&nodes[parent].below, nodes[i].below);
	}
	return first_root;
}

/* Only a group's outermost frame on a path adds to its total, so recursion counts once. */
static void enter(struct walk *walk, uint32_t stack)
{
	for (uint32_t frame = walk->nodes[stack].frame; frame != NO_INDEX;
	     frame = walk->profile->frames.items[frame].caller) {
		uint32_t group = walk->group_of_frame[frame];

		if (group != NO_INDEX && walk->open_frames[group]++ == 0)
			amount_add(&walk->costs[group].total, walk->nodes[stack].below);
	}
}

static void leave(struct walk *walk, uint32_t stack)
{
	for (uint32_t frame = walk->nodes[stack].frame; frame != NO_INDEX;
	     frame = walk->profile->frames.items[frame].caller) {
		uint32_t group = walk->group_of_frame[frame];

		if (group != NO_INDEX)
			walk->open_frames[group]--;
	}
}

/* The stack after `stack` in depth-first order, having left those that are done. */
static uint32_t advance(struct walk *walk, uint32_t stack)
{
	if (walk->nodes[stack].first_child != NO_INDEX)
		return walk->nodes[stack].first_child;
	for (; stack != NO_INDEX; stack = walk->nodes[stack].parent) {
		leave(walk, stack);
		if (walk->nodes[stack].next_sibling != NO_INDEX)
			return walk->nodes[stack].next_sibling;
	}
	return NO_INDEX;
}

struct cost *tally_frames(const struct weighing *weighing, const uint32_t *group_of_frame,
			  size_t group_count)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE struct tree_node *nodes = NEW_ARRAY(struct tree_node, profile->stacks.count);
	AUTO_FREE uint32_t *open_frames = NEW_ARRAY(uint32_t, group_count);
	struct cost *costs = NEW_ARRAY(struct cost, group_count);
	struct walk walk = {profile, group_of_frame, nodes, open_frames, costs};

	for (uint32_t stack = link_tree(weighing, nodes); stack != NO_INDEX;
	     stack = advance(&walk, stack))
		enter(&walk, stack);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t group = group_of_frame[nodes[i].frame];

		if (group != NO_INDEX)
			amount_add(&costs[group].self, weighing->stacks[i]);
	}
	return costs;
}
