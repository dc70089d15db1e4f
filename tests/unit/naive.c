#include "tests/unit/naive.h"

static uint32_t maybe_below(uint64_t *seed, size_t bound)
{
	return random_below(seed, 3) == 0 ? (uint32_t)random_below(seed, bound) : NO_INDEX;
}

static const char *keep(struct naive_selection *naive, char *text)
{
	text_list_adopt(&naive->texts, text);
	return text;
}

static const char *spell(struct naive_selection *naive, uint32_t number)
{
	return number == NO_INDEX ? NULL : keep(naive, text_format("%u", number));
}

void naive_selection_init(struct naive_selection *naive, const struct profile *profile,
			  uint64_t *seed)
{
	static const char *const recursion_names[] = {NULL, "direct", "all"};
	size_t length_ns = (size_t)profile->executions.items[0].elapsed_ns;
	uint32_t from_ns = maybe_below(seed, length_ns);
	uint32_t to_ns =
		from_ns == NO_INDEX ? NO_INDEX : from_ns + (uint32_t)random_below(seed, length_ns);

	*naive = (struct naive_selection){.from_ns = from_ns == NO_INDEX ? 0 : from_ns,
					  .to_ns = to_ns};
	naive->thread = maybe_below(seed, profile->threads.count);
	naive->focus = maybe_below(seed, profile->functions.count);
	naive->drop = maybe_below(seed, profile->functions.count);
	naive->hide[0] = maybe_below(seed, profile->functions.count);
	naive->hide[1] = naive->hide[0] == NO_INDEX
				 ? NO_INDEX
				 : (uint32_t)random_below(seed, profile->functions.count);
	naive->folds_inlined = random_below(seed, 3) == 0;
	naive->recursion = (enum recursion)random_below(seed, RECURSION_COUNT);
	naive->selection = (struct selection){
		.from = spell(naive, from_ns),
		.to = spell(naive, to_ns),
		.threads = spell(naive, naive->thread),
		.focus = spell(naive, naive->focus),
		.drop = spell(naive, naive->drop),
		.fold_inlined = naive->folds_inlined ? "true" : NULL,
		.recursion = recursion_names[naive->recursion],
	};
	if (naive->hide[0] != NO_INDEX)
		naive->selection.hide =
			keep(naive, text_format("%u, %u", naive->hide[0], naive->hide[1]));
}

void naive_selection_deinit(struct naive_selection *naive)
{
	text_list_deinit(&naive->texts);
}

bool naive_stack_holds(const struct naive_stack *stack, uint32_t function)
{
	for (size_t i = 0; i < stack->depth; i++) {
		if (stack->functions[i] == function)
			return true;
	}
	return false;
}

/* Leaf first. */
static size_t list_frames(const struct profile *profile, uint32_t stack, struct frame *frames)
{
	size_t count = 0;

	for (; stack != NO_INDEX; stack = profile->stacks.items[stack].parent) {
		uint32_t frame =
			profile->locations.items[profile->stacks.items[stack].location].frame;

		for (; frame != NO_INDEX; frame = profile->frames.items[frame].caller)
			frames[count++] = profile->frames.items[frame];
	}
	return count;
}

static void call(struct naive_stack *stack, uint32_t function, enum recursion recursion)
{
	while (recursion == RECURSION_ALL && naive_stack_holds(stack, function))
		stack->depth--;
	if (recursion == RECURSION_DIRECT && stack->depth &&
	    stack->functions[stack->depth - 1] == function)
		return;
	stack->functions[stack->depth++] = function;
}

struct naive_stack naive_stack_of(const struct naive_selection *naive,
				  const struct profile *profile, const struct sample *sample)
{
	struct frame frames[NAIVE_DEPTH_LIMIT];
	size_t count = list_frames(profile, sample->stack, frames);
	struct naive_stack stack = {0};
	size_t kept = naive->focus == NO_INDEX ? count : 0;

	if (sample->time_ns < naive->from_ns || sample->time_ns >= naive->to_ns ||
	    (naive->thread != NO_INDEX && sample->thread != naive->thread))
		return stack;
	for (size_t i = 0; i < count; i++) {
		if (frames[i].function == naive->drop)
			return stack;
		if (frames[i].function == naive->focus)
			kept = i + 1;
	}
	for (size_t i = kept; i-- > 0;) {
		uint32_t function = frames[i].function;
		bool is_folded =
			naive->folds_inlined && frames[i].caller != NO_INDEX && i + 1 < kept;

		if (!is_folded && function != naive->hide[0] && function != naive->hide[1])
			call(&stack, function, naive->recursion);
	}
	if (kept && stack.depth == 0)
		call(&stack, (uint32_t)profile->functions.count, RECURSION_KEEP);
	return stack;
}
