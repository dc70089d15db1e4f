#include "core/query/compare/presence.h"

#include "core/base/memory.h"
#include "core/query/compare/lambdas.h"
#include "core/query/tally.h"

/* A function is news if this much of its total is cost that the other run has nowhere near it. */
#define LEAST_NOVELTY 0.6

const char *const presence_names[PRESENCE_COUNT] = {"both", "new",   "vanished",
						    "rare", "moved", "unmatched"};

/* One run, and the functions in it that the other lacks. */
struct survey {
	const struct pairing *pairing;
	enum side side;
	const struct profile *profile;
	const struct profile *other;
	const struct function_cost *costs;
	const struct function_cost *other_costs;
	const struct counterpart *counterparts;
	enum presence *presences;
};

static bool is_lone(const struct survey *survey, uint32_t number)
{
	return function_was_sampled(&survey->costs[number]) &&
	       !function_was_sampled(&survey->other_costs[number]);
}

static const struct function *function_of(const struct survey *survey, uint32_t number)
{
	return &survey->profile->functions.items[survey->pairing->functions[survey->side][number]];
}

/* The other run's build of the function's module, or NULL. */
static const struct module *other_module(const struct survey *survey, uint32_t number)
{
	uint32_t module = survey->counterparts[function_of(survey, number)->module].module;

	return module == NO_INDEX ? NULL : &survey->other->modules.items[module];
}

/* For each of a run's modules, whether it has code without names. */
static bool *find_nameless(const struct profile *profile)
{
	bool *has_unnamed = NEW_ARRAY(bool, profile->modules.count);

	VECTOR_EACH(function, &profile->functions)
		has_unnamed[function->module] |= (function->flags & FUNCTION_UNNAMED) != 0;
	return has_unnamed;
}

/* Without source text, a lambda's number may be all that is new about it. */
static bool has_lambda(const struct survey *survey, const struct function *function)
{
	AUTO_FREE char *erased =
		lambda_numbers_erase(profile_string(survey->profile, function->name));

	return erased != NULL;
}

static bool is_unmatchable(const struct survey *survey, uint32_t number, const bool *other_nameless)
{
	const struct function *function = function_of(survey, number);
	struct counterpart counterpart = survey->counterparts[function->module];
	const struct module *other = other_module(survey, number);
	uint32_t names = function_module(survey->profile, function)->names;

	if (survey->pairing->matching.is_ambiguous[number] || function->flags & FUNCTION_MARKER)
		return true;
	if (!other)
		return false;
	if (function->flags & FUNCTION_UNNAMED)
		return !counterpart.is_same_build || other->names != names;
	if (!counterpart.is_same_build && names != NAMES_DEBUG && has_lambda(survey, function))
		return true;
	return other_nameless[counterpart.module] && other->names < NAMES_SYMBOLS &&
	       other->names < names;
}

/* Whether the other run could have the function's own code under its caller's name. */
static bool may_be_inlined(const struct survey *survey, uint32_t number)
{
	const struct module *other = other_module(survey, number);

	if (survey->pairing->functions[other_side(survey->side)][number] != NO_INDEX &&
	    survey->pairing->folds_inlined)
		return true;
	return survey->presences[number] != PRESENCE_UNMATCHED && other &&
	       other->kind != MODULE_KERNEL && other->names != NAMES_DEBUG;
}

/* For each stack, the function that the other run would charge its samples to, or NO_INDEX. */
static uint32_t *find_bearers(const struct survey *survey, const uint32_t *numbers)
{
	const struct profile *profile = survey->profile;
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	uint32_t *bearers = NEW_ARRAY(uint32_t, profile->stacks.count);

	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		bearers[i] = parent == NO_INDEX ? NO_INDEX : bearers[parent];
		for (size_t call = table->starts.items[i]; call < table->starts.items[i + 1];
		     call++) {
			uint32_t number = numbers[table->calls.items[call].frame];

			if (!is_lone(survey, number) || !may_be_inlined(survey, number))
				bearers[i] = number;
		}
	}
	return bearers;
}

/* For each stack, whether it holds a function that the other run lacks. */
static bool *find_lone_stacks(const struct survey *survey)
{
	size_t count = survey->profile->functions.count;
	AUTO_FREE bool *lone = NEW_ARRAY(bool, count);

	for (size_t i = 0; i < count; i++)
		lone[i] = is_lone(survey, survey->pairing->matching.numbers[survey->side][i]);
	return stacks_holding(survey->profile, lone);
}

/* What a function bears in this run: in all, and in stacks that the other run lacks. */
struct burden {
	double all;
	double lone;
};

/* For each function, the part of its total that the other run's bearers do not account for. */
static struct cost *tally_novelty(const struct survey *survey)
{
	const struct pairing *pairing = survey->pairing;
	struct weighing novel = pairing->runs[survey->side];
	size_t stack_count = survey->profile->stacks.count;
	AUTO_FREE uint32_t *numbers = function_numbers_of_frames(pairing, survey->side);
	AUTO_FREE uint32_t *bearers = find_bearers(survey, numbers);
	AUTO_FREE bool *is_lone_stack = find_lone_stacks(survey);
	AUTO_FREE struct burden *burdens = NEW_ARRAY(struct burden, pairing->matching.count);
	AUTO_FREE struct amount *stacks = NEW_ARRAY(struct amount, stack_count);

	for (size_t i = 0; i < stack_count; i++) {
		double value = pairing_scaled(pairing, survey->side, novel.stacks[i].value);

		if (is_lone_stack[i])
			stacks[i] = (struct amount){value, novel.stacks[i].samples};
		if (bearers[i] == NO_INDEX)
			continue;
		burdens[bearers[i]].all += value;
		burdens[bearers[i]].lone += stacks[i].value;
	}
	for (size_t i = 0; i < stack_count; i++) {
		if (bearers[i] == NO_INDEX || stacks[i].value == 0)
			continue;

		struct burden burden = burdens[bearers[i]];
		double before = survey->other_costs[bearers[i]].kinds[COST_SELF].estimate.value;

		if (survey->presences[bearers[i]] == PRESENCE_UNMATCHED)
			stacks[i].value = 0;
		stacks[i].value *= fmin(1, fmax(0, (burden.all - before) / burden.lone));
	}
	novel.stacks = stacks;
	return tally_frames(&novel, numbers, pairing->matching.count);
}

static void mark_lone(const struct survey *survey)
{
	AUTO_FREE bool *other_nameless = find_nameless(survey->other);

	for (uint32_t i = 0; i < survey->pairing->matching.count; i++) {
		if (is_lone(survey, i))
			survey->presences[i] = is_unmatchable(survey, i, other_nameless)
						       ? PRESENCE_UNMATCHED
						       : PRESENCE_RARE;
	}
}

static void mark_news(const struct survey *survey, const struct noise_model *model,
		      struct function_cost *const costs[SIDE_COUNT])
{
	enum presence news = survey->side == CANDIDATE ? PRESENCE_NEW : PRESENCE_VANISHED;
	AUTO_FREE struct cost *novelty = NULL;

	for (uint32_t i = 0; i < survey->pairing->matching.count; i++) {
		if (!is_lone(survey, i) || survey->presences[i] != PRESENCE_RARE)
			continue;

		struct contrast total = function_costs_contrast(model, costs, i, COST_TOTAL);

		/* That it ran at all is a matter of counts, however much its cost varies. */
		if (!contrast_exceeds_sampling(&total))
			continue;
		if (!novelty)
			novelty = tally_novelty(survey);

		double share = novelty[i].total.value / total.sides[survey->side].value;

		survey->presences[i] = share < LEAST_NOVELTY ? PRESENCE_MOVED : news;
	}
}

enum presence *presence_find(const struct noise_model *model,
			     struct function_cost *const costs[SIDE_COUNT])
{
	const struct pairing *pairing = model->pairing;
	enum presence *presences = NEW_ARRAY(enum presence, pairing->matching.count);

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct survey survey = {
			.pairing = pairing,
			.side = side,
			.profile = pairing->runs[side].profile,
			.other = pairing->runs[other_side(side)].profile,
			.costs = costs[side],
			.other_costs = costs[other_side(side)],
			.counterparts = pairing->matching.counterparts[side],
			.presences = presences,
		};

		mark_lone(&survey);
		mark_news(&survey, model, costs);
	}
	return presences;
}
