#include "core/profile/arrange.h"

#include "core/base/memory.h"
#include "core/profile/wait_index.h"

/* Each stack's place in depth-first order. The caller frees it. */
static uint32_t *place_stacks(const struct profile *profile)
{
	const struct stack *stacks = profile->stacks.items;
	uint32_t *places = NEW_ARRAY(uint32_t, profile->stacks.count);
	AUTO_FREE uint32_t *descendants = NEW_ARRAY(uint32_t, profile->stacks.count);
	uint32_t root_descendants = 0;

	/* First, how far before the end of its parent's subtree each stack's own begins. */
	for (size_t i = profile->stacks.count; i-- > 0;) {
		uint32_t parent = stacks[i].parent;
		uint32_t *later = parent == NO_INDEX ? &root_descendants : &descendants[parent];

		*later += descendants[i] + 1;
		places[i] = *later;
	}
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = stacks[i].parent;
		uint32_t *ends = descendants; /* of subtrees, for the stacks before this one */

		places[i] = (parent == NO_INDEX ? root_descendants : ends[parent]) - places[i];
		ends[i] = places[i] + 1 + descendants[i];
	}
	return places;
}

static void move_stacks(struct profile *profile, const uint32_t *places)
{
	AUTO_FREE struct stack *stacks = profile->stacks.items;

	profile->stacks.items = NEW_ARRAY(struct stack, profile->stacks.count);
	profile->stacks.capacity = profile->stacks.count;
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = stacks[i].parent;

		profile->stacks.items[places[i]] = (struct stack){
			stacks[i].location, parent == NO_INDEX ? NO_INDEX : places[parent]};
	}
}

static void renumber_samples(struct profile *profile, const uint32_t *places)
{
	VECTOR_EACH(sample, &profile->samples)
		sample->stack = places[sample->stack];
	VECTOR_EACH(access, &profile->accesses)
		access->stack = places[access->stack];
	VECTOR_EACH(pattern, &profile->patterns)
		pattern->stack = places[pattern->stack];
}

uint32_t *profile_depth_first_order(const struct profile *profile)
{
	if (profile->call_table && profile->call_table->is_depth_first)
		return NULL;

	AUTO_FREE uint32_t *places = place_stacks(profile);
	uint32_t *order = NEW_ARRAY(uint32_t, profile->stacks.count);

	for (uint32_t i = 0; i < profile->stacks.count; i++)
		order[places[i]] = i;
	return order;
}

/* No deeper than PROFILE_INLINE_DEPTH_LIMIT. */
static void add_calls(struct call_table *table, const struct frame *frames, uint32_t frame)
{
	if (frames[frame].caller != NO_INDEX)
		add_calls(table, frames, frames[frame].caller);
	VECTOR_PUSH(&table->calls,
		    (struct call){frame, frames[frame].function, frames[frame].caller != NO_INDEX});
}

static struct call_table *call_table_create(const struct profile *profile)
{
	size_t count = profile->stacks.count;
	struct call_table *table = NEW(struct call_table);

	/* With room for inlined functions. What is not used costs no memory. */
	VECTOR_RESERVE(&table->calls, 2 * count);
	VECTOR_RESIZE(&table->starts, count + 1);

	/* Each entry first holds its stack's frame. */
	uint32_t *starts = table->starts.items;

	for (size_t i = 0; i < count; i++)
		starts[i] = profile->locations.items[profile->stacks.items[i].location].frame;
	for (size_t i = 0; i < count; i++) {
		uint32_t frame = starts[i];

		if (i + LOOKAHEAD < count)
			prefetch(&profile->frames.items[starts[i + LOOKAHEAD]]);
		starts[i] = (uint32_t)table->calls.count;
		add_calls(table, profile->frames.items, frame);
	}
	starts[count] = (uint32_t)table->calls.count;
	return table;
}

void call_table_destroy(struct call_table *table)
{
	if (!table)
		return;
	vector_deinit(&table->calls);
	vector_deinit(&table->starts);
	free(table);
}

const struct call_table *profile_call_table(const struct profile *profile,
					    struct call_table **owned)
{
	if (profile->call_table)
		return profile->call_table;
	*owned = call_table_create(profile);
	return *owned;
}

void profile_arrange(struct profile *profile)
{
	AUTO_FREE uint32_t *places = place_stacks(profile);

	move_stacks(profile, places);
	renumber_samples(profile, places);
	call_table_destroy(profile->call_table);
	profile->call_table = call_table_create(profile);
	profile->call_table->is_depth_first = true;
	wait_index_destroy(profile->wait_index);
	profile->wait_index = wait_index_create(profile);
}
