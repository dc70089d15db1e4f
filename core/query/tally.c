#include "core/query/tally.h"

#include "core/base/memory.h"
#include "core/profile/arrange.h"

/* A frame on the path from the root to the stack that the walk has come to. */
struct open_frame {
	struct amount below;
	uint32_t stack;
	uint32_t group; /* NO_INDEX unless it is the group's outermost, so recursion counts once */
};

struct walk {
	const struct call_table *table;
	const uint32_t *group_of_frame;
	const bool
		*has_groups; /* by function; it is far smaller, and spares most lookups if few do */
	VECTOR(struct open_frame) path; /* starts with an entry above all roots */
	bool *is_open;			/* for each group */
	struct cost *costs;
};

static inline void leave_until(struct walk *walk, uint32_t stack)
{
	struct open_frame *top = &VECTOR_LAST(&walk->path);

	for (; top->stack != stack; top--) {
		amount_add(&top[-1].below, top->below);
		if (top->group == NO_INDEX)
			continue;
		amount_add(&walk->costs[top->group].total, top->below);
		walk->is_open[top->group] = false;
	}
	walk->path.count = (size_t)(top + 1 - walk->path.items);
}

static inline uint32_t group_of(const struct walk *walk, struct call call)
{
	return walk->has_groups[call.function] ? walk->group_of_frame[call.frame] : NO_INDEX;
}

static inline void fetch_ahead(const struct walk *walk, size_t call)
{
	const struct call *calls = walk->table->calls.items;

	if (call + LOOKAHEAD >= walk->table->calls.count)
		return;

	uint32_t group = group_of(walk, calls[call + LOOKAHEAD / 2]);

	if (walk->has_groups[calls[call + LOOKAHEAD].function])
		prefetch(&walk->group_of_frame[calls[call + LOOKAHEAD].frame]);
	if (group != NO_INDEX)
		prefetch(&walk->costs[group]);
}

static inline void enter(struct walk *walk, uint32_t stack, struct amount self)
{
	const uint32_t *starts = walk->table->starts.items;
	uint32_t group = NO_INDEX;

	for (size_t call = starts[stack]; call < starts[stack + 1]; call++) {
		fetch_ahead(walk, call);
		group = group_of(walk, walk->table->calls.items[call]);

		bool is_outermost = group != NO_INDEX && !walk->is_open[group];

		if (is_outermost)
			walk->is_open[group] = true;
		VECTOR_PUSH(&walk->path,
			    (struct open_frame){{0}, stack, is_outermost ? group : NO_INDEX});
	}
	VECTOR_LAST(&walk->path).below = self;
	if (group != NO_INDEX)
		amount_add(&walk->costs[group].self, self);
}

static bool *find_grouped_functions(const struct profile *profile, const uint32_t *group_of_frame)
{
	bool *has_groups = NEW_ARRAY(bool, profile->functions.count);

	for (size_t i = 0; i < profile->frames.count; i++)
		has_groups[profile->frames.items[i].function] |= group_of_frame[i] != NO_INDEX;
	return has_groups;
}

struct cost *tally_frames(const struct weighing *weighing, const uint32_t *group_of_frame,
			  size_t group_count)
{
	const struct profile *profile = weighing->profile;
	AUTO(call_table) struct call_table *owned = NULL;
	AUTO_FREE uint32_t *order = profile_depth_first_order(profile);
	AUTO_FREE bool *has_groups = find_grouped_functions(profile, group_of_frame);
	AUTO_FREE bool *is_open = NEW_ARRAY(bool, group_count);
	struct walk walk = {profile_call_table(profile, &owned), group_of_frame, has_groups,
			    .is_open = is_open, .costs = NEW_ARRAY(struct cost, group_count)};

	VECTOR_PUSH(&walk.path, (struct open_frame){.stack = NO_INDEX});
	for (uint32_t place = 0; place < profile->stacks.count; place++) {
		uint32_t stack = order ? order[place] : place;

		leave_until(&walk, profile->stacks.items[stack].parent);
		enter(&walk, stack, weighing->stacks[stack]);
	}
	leave_until(&walk, NO_INDEX);
	vector_deinit(&walk.path);
	return walk.costs;
}
