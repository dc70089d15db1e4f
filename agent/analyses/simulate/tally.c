#include "agent/analyses/simulate/tally.h"

/* The namer keeps the code that samples fall in. It is shown as many as this for each event. */
#define NAMER_SAMPLES 500

static uint32_t base_of(const struct tally *tally, uint32_t metric)
{
	uint32_t base = 0;

	while (tally->metrics[base]->costs != tally->metrics[metric]->costs)
		base++;
	return base;
}

void tally_init(struct tally *tally, struct profile *profile,
		const struct simulated_event *foremost)
{
	size_t count = 1;

	*tally = (struct tally){.profile = profile, .metrics = {foremost}};
	for (size_t i = 0; i < SIMULATED_EVENT_COUNT; i++) {
		if (&simulated_events[i] != foremost)
			tally->metrics[count++] = &simulated_events[i];
	}
	for (uint32_t i = 0; i < SIMULATED_EVENT_COUNT; i++)
		VECTOR_PUSH(&profile->metrics,
			    (struct metric){
				    .name = profile_intern(profile, tally->metrics[i]->name),
				    .unit = profile_intern(profile, "count"),
				    .base = base_of(tally, i),
				    .source = SOURCE_SIMULATED,
				    .scale = 1,
			    });
}

void tally_deinit(struct tally *tally)
{
	object_set_deinit(&tally->objects);
	vector_deinit(&tally->cells);
	map_deinit(&tally->cell_by_place);
	vector_deinit(&tally->threads);
}

/* Callgrind takes a change in place for a store. It is the load that misses, as cachegrind has it.
 */
static void count_stores_as_loads(struct costs *costs)
{
	for (int i = 0; i <= COST_STORE_LAST_MISSES - COST_STORES; i++) {
		costs->of[COST_LOADS + i] += costs->of[COST_STORES + i];
		costs->of[COST_STORES + i] = 0;
	}
}

void tally_add(struct tally *tally, uint32_t thread, uint32_t location, struct costs costs)
{
	uint64_t place = map_pair_key(thread, location);
	uint32_t cell = map_get(&tally->cell_by_place, place);

	if (tally->objects.modifies.items[location])
		count_stores_as_loads(&costs);
	if (cell == NO_INDEX) {
		cell = (uint32_t)VECTOR_PUSH(&tally->cells, (struct cell){thread, location});
		map_put(&tally->cell_by_place, place, cell);
	}
	costs_add(&tally->cells.items[cell].costs, &costs);
	if (thread >= tally->threads.count)
		VECTOR_RESIZE(&tally->threads, thread + 1);
	costs_add(&tally->threads.items[thread], &costs);
}

static void name_new_code(struct tally *tally, struct namer *namer)
{
	AUTO(harvest) struct harvest harvest = tally->objects.harvest;

	tally->objects.harvest = (struct harvest){0};
	VECTOR_EACH(stack, &harvest.stacks)
		VECTOR_PUSH(&tally->profile->stacks, *stack);
	namer_add(namer, &harvest);
}

/* Shows it samples at even steps of their weight, as if the event had been sampled. */
static void show_to_namer(struct namer *namer, const struct sample *samples, size_t count)
{
	double total = 0;
	double passed = 0;
	int shown = 0;

	for (size_t i = 0; i < count; i++)
		total += (double)samples[i].weight;
	for (size_t i = 0; i < count; i++) {
		passed += (double)samples[i].weight;
		for (; shown + 0.5 < NAMER_SAMPLES * passed / total; shown++)
			namer_count_sample(namer, &samples[i]);
	}
}

static void write_metric(struct tally *tally, uint32_t metric, struct namer *namer)
{
	struct profile *profile = tally->profile;
	size_t first = profile->samples.count;

	VECTOR_EACH(cell, &tally->cells) {
		const struct sample sample = {
			.weight = simulated_event_value(tally->metrics[metric], &cell->costs),
			.time_ns = -1,
			.execution = profile->threads.items[cell->thread].execution,
			.metric = metric,
			.stack = cell->location,
			.labels = NO_INDEX,
			.thread = cell->thread,
			.cpu = NO_INDEX,
		};

		if (sample.weight)
			VECTOR_PUSH(&profile->samples, sample);
	}
	tally->sample_count += profile->samples.count - first;
	if (profile->samples.count > first)
		show_to_namer(namer, &profile->samples.items[first],
			      profile->samples.count - first);
}

void tally_write_samples(struct tally *tally, struct namer *namer)
{
	name_new_code(tally, namer);
	for (uint32_t metric = 0; metric < SIMULATED_EVENT_COUNT; metric++) {
		if (base_of(tally, metric) == metric)
			write_metric(tally, metric, namer);
	}
	tally->cells.count = 0;
	map_deinit(&tally->cell_by_place);
}
