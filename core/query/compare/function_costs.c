#include "core/query/compare/function_costs.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/query/tally.h"

/* The samples from `start` to before `end` include all of one batch's. */
struct span {
	size_t start;
	size_t end;
};

uint32_t *function_numbers_of_frames(const struct pairing *pairing, enum side side)
{
	const struct profile *profile = pairing->runs[side].profile;
	uint32_t *numbers = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++)
		numbers[i] = pairing->matching.numbers[side][profile->frames.items[i].function];
	return numbers;
}

static uint8_t *batches_of_executions(const struct batches *batches)
{
	uint8_t *table = NEW_ARRAY(uint8_t, batches->executions);

	for (size_t i = 0; i < batches->executions; i++)
		table[i] = (uint8_t)batch_of(batches, i);
	return table;
}

/* A recording's samples come execution by execution, so the spans hardly overlap. */
static void find_spans(const struct profile *profile, const uint8_t *batch_of_execution,
		       struct span spans[BATCH_LIMIT])
{
	for (size_t i = 0; i < profile->samples.count; i++) {
		struct span *span = &spans[batch_of_execution[profile->samples.items[i].execution]];

		if (span->end == 0)
			span->start = i;
		span->end = i + 1;
	}
}

/* Gives each batch's tally, which the caller frees. */
static void tally_batches(const struct noise_model *model, enum side side,
			  struct cost *tallies[BATCH_LIMIT])
{
	const struct batches *batches = &model->batches[side];
	size_t number_count = model->pairing->matching.count;
	struct weighing part = model->pairing->runs[side];
	const struct profile *profile = part.profile;
	AUTO_FREE uint32_t *numbers = function_numbers_of_frames(model->pairing, side);

	if (batches->count == 1) {
		tallies[0] = tally_frames(&part, numbers, number_count);
		return;
	}

	AUTO_FREE uint8_t *batch_of_execution = batches_of_executions(batches);
	AUTO_FREE struct amount *stacks = NEW_ARRAY(struct amount, profile->stacks.count);
	struct span spans[BATCH_LIMIT] = {0};

	find_spans(profile, batch_of_execution, spans);
	part.stacks = stacks;
	for (size_t batch = 0; batch < batches->count; batch++) {
		memset(stacks, 0, profile->stacks.count * sizeof(*stacks));
		for (size_t i = spans[batch].start; i < spans[batch].end; i++) {
			const struct sample *sample = &profile->samples.items[i];

			if (batch_of_execution[sample->execution] == batch &&
			    weighing_takes(&part, sample))
				amount_add(&stacks[weighing_stack(&part, sample)],
					   (struct amount){weighing_value(&part, sample), 1});
		}
		tallies[batch] = tally_frames(&part, numbers, number_count);
	}
}

static struct sampled_cost gather(struct cost *const tallies[BATCH_LIMIT],
				  const struct batches *batches, size_t number, enum cost_kind kind)
{
	double sums[BATCH_LIMIT];
	size_t samples = 0;

	for (size_t batch = 0; batch < batches->count; batch++) {
		const struct cost *cost = &tallies[batch][number];
		struct amount amount = kind == COST_SELF ? cost->self : cost->total;

		sums[batch] = amount.value;
		samples += amount.samples;
	}
	return (struct sampled_cost){estimate_of(sums, batches), samples};
}

static void add_spreads(struct function_cost *costs, const struct pairing *pairing, enum side side)
{
	struct weighing spreads = pairing->runs[side];
	AUTO_FREE wait_spread *stacks = wait_spreads_of_stacks(pairing->mixes[side], &spreads);
	AUTO_FREE uint32_t *numbers = function_numbers_of_frames(pairing, side);

	spreads.stacks = stacks;

	AUTO_FREE struct cost *tally = tally_frames(&spreads, numbers, pairing->matching.count);

	for (size_t i = 0; i < pairing->matching.count; i++) {
		costs[i].kinds[COST_SELF].spread = tally[i].self;
		costs[i].kinds[COST_TOTAL].spread = tally[i].total;
	}
}

struct function_cost *function_costs_find(const struct noise_model *model, enum side side)
{
	size_t count = model->pairing->matching.count;
	struct function_cost *costs = NEW_ARRAY(struct function_cost, count);
	struct cost *tallies[BATCH_LIMIT] = {0};

	tally_batches(model, side, tallies);
	for (size_t i = 0; i < count; i++) {
		if (!pairing_has(model->pairing, i))
			continue;
		for (enum cost_kind kind = 0; kind < COST_KIND_COUNT; kind++)
			costs[i].kinds[kind] = gather(tallies, &model->batches[side], i, kind);
	}
	for (size_t batch = 0; batch < BATCH_LIMIT; batch++)
		free(tallies[batch]);
	if (pairing_has_waits(model->pairing))
		add_spreads(costs, model->pairing, side);
	return costs;
}

struct contrast function_costs_contrast(const struct noise_model *model,
					struct function_cost *const costs[SIDE_COUNT],
					uint32_t number, enum cost_kind kind)
{
	const struct sampled_cost sides[] = {costs[BASELINE][number].kinds[kind],
					     costs[CANDIDATE][number].kinds[kind]};

	return noise_contrast_function(model, sides);
}
