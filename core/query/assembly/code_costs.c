#include "core/query/assembly/code_costs.h"

#include "core/base/memory.h"
#include "core/query/groupings.h"

/*
 * Tallies groups of stacks, each within its `outer` group if that array is given. To the tally of
 * frames, a group is a frame that was inlined into the outer one. The last stands for no group.
 */
static struct cost *tally_stacks(const struct weighing *weighing, const uint32_t *group_of_stack,
				 const uint32_t *outer, uint32_t group_count)
{
	AUTO(profile) struct profile *groups = profile_create();
	AUTO_FREE uint32_t *identity = NEW_ARRAY(uint32_t, group_count + 1);
	struct weighing regrouped = *weighing;

	VECTOR_PUSH(&groups->functions, (struct function){0});
	for (uint32_t i = 0; i <= group_count; i++) {
		bool is_inner = outer && i < group_count;

		identity[i] = i < group_count ? i : NO_INDEX;
		VECTOR_PUSH(&groups->frames,
			    (struct frame){.caller = is_inner ? outer[i] : NO_INDEX});
		VECTOR_PUSH(&groups->locations, (struct location){.frame = i});
	}
	for (size_t i = 0; i < weighing->profile->stacks.count; i++) {
		struct stack stack = weighing->profile->stacks.items[i];

		stack.location = group_of_stack[i] == NO_INDEX ? group_count : group_of_stack[i];
		VECTOR_PUSH(&groups->stacks, stack);
	}
	regrouped.profile = groups;
	return tally_frames(&regrouped, identity, group_count);
}

static uint32_t shifted(uint32_t index, size_t by)
{
	return index == NO_INDEX ? NO_INDEX : index + (uint32_t)by;
}

/* The groups are the instructions, the blocks and the loops, so each comes before its outer one. */
static void tally_code(struct code_costs *costs, const struct weighing *weighing,
		       const struct code_listing *listing, const uint32_t *instruction_of_stack)
{
	const struct flow_graph *graph = &listing->graph;
	size_t first_block = listing->instructions.count;
	size_t first_loop = first_block + graph->blocks.count;
	AUTO_VECTOR VECTOR(uint32_t) outer = {0};

	for (size_t i = 0; i < listing->instructions.count; i++)
		VECTOR_PUSH(&outer, shifted(graph->block_of_instruction[i], first_block));
	VECTOR_EACH(block, &graph->blocks)
		VECTOR_PUSH(&outer, shifted(block->loop, first_loop));
	VECTOR_EACH(loop, &graph->loops)
		VECTOR_PUSH(&outer, shifted(loop->parent, first_loop));

	struct cost *all =
		tally_stacks(weighing, instruction_of_stack, outer.items, (uint32_t)outer.count);

	for (size_t i = 0; i < outer.count; i++) {
		if (outer.items[i] != NO_INDEX)
			amount_add(&all[outer.items[i]].self, all[i].self);
	}
	costs->instructions = all;
	costs->blocks = all + first_block;
	costs->loops = all + first_loop;
}

static int compare_calls(const void *left_call, const void *right_call)
{
	const struct call_cost *left = left_call;
	const struct call_cost *right = right_call;

	if (left->instruction != right->instruction)
		return COMPARE(left->instruction, right->instruction);
	if (left->total != right->total)
		return COMPARE(right->total, left->total);
	return COMPARE(left->function, right->function);
}

static void tally_calls(struct code_costs *costs, const struct weighing *weighing,
			const uint32_t *instruction_of_stack, const uint32_t *host_of_frame)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->stacks.count);
	AUTO_VECTOR VECTOR(struct call_cost) calls = {0};
	AUTO(map) struct map pairs = {0};

	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		groups[i] = NO_INDEX;
		if (parent == NO_INDEX || instruction_of_stack[parent] == NO_INDEX)
			continue;

		struct call_cost call = {instruction_of_stack[parent],
					 host_of_frame[stack_frame(profile, i)]};

		groups[i] = group_number(&pairs, map_pair_key(call.instruction, call.function));
		if (pairs.count > calls.count)
			VECTOR_PUSH(&calls, call);
	}

	AUTO_FREE struct cost *sums = tally_stacks(weighing, groups, NULL, (uint32_t)calls.count);

	for (size_t i = 0; i < calls.count; i++) {
		calls.items[i].total = sums[i].total.value;
		if (sums[i].total.samples)
			VECTOR_PUSH(&costs->calls, calls.items[i]);
	}
	VECTOR_SORT(&costs->calls, compare_calls);
}

void code_costs_init(struct code_costs *costs, const struct weighing *weighing,
		     const struct code_listing *listing, const uint32_t *host_of_frame)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *instruction_of_stack = NEW_ARRAY(uint32_t, profile->stacks.count);

	*costs = (struct code_costs){0};
	for (size_t i = 0; i < profile->stacks.count; i++)
		instruction_of_stack[i] =
			listing->instruction_of_location[profile->stacks.items[i].location];
	tally_code(costs, weighing, listing, instruction_of_stack);
	tally_calls(costs, weighing, instruction_of_stack, host_of_frame);
}

void code_costs_deinit(struct code_costs *costs)
{
	free(TAKE(costs->instructions));
	vector_deinit(&costs->calls);
}
