#include "core/metrics/counts.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"

#define GAP_NOTE "It was not counted in every execution or thread, so some of it is missing"

/* Real runs have an event in a handful of groups. A file with more must not slow a query. */
#define GROUP_LIMIT 64

void counts_deinit(struct counts *counts)
{
	vector_deinit(&counts->sums);
	string_pool_deinit(&counts->names);
	map_deinit(&counts->firsts);
}

static uint32_t first_sum(const struct counts *counts, const char *event)
{
	/* It changes nothing, as every name was interned. */
	uint32_t name =
		string_pool_find((struct string_pool *)&counts->names, event, strlen(event));

	return name == NO_INDEX ? NO_INDEX : map_get(&counts->firsts, name);
}

/* Returns NULL past the limit. */
static struct count_sum *sum_for(struct counts *counts, const char *event, uint32_t group)
{
	uint32_t last = NO_INDEX;
	size_t groups = 0;

	for (uint32_t i = first_sum(counts, event); i != NO_INDEX; i = counts->sums.items[i].next) {
		if (counts->sums.items[i].group == group)
			return &counts->sums.items[i];
		last = i;
		groups++;
	}
	if (groups == GROUP_LIMIT)
		return NULL;

	uint32_t added = (uint32_t)VECTOR_PUSH(
		&counts->sums,
		(struct count_sum){event, "count", group, NO_INDEX, outcome_unavailable(NULL)});

	if (last == NO_INDEX)
		map_put(&counts->firsts, string_pool_intern(&counts->names, event), added);
	else
		counts->sums.items[last].next = added;
	return &counts->sums.items[added];
}

static void add_value(struct count_sum *sum, struct outcome part, double coverage)
{
	struct outcome *whole = &sum->outcome;

	if (whole->source == SOURCE_UNAVAILABLE) {
		*whole = part;
		sum->coverage = coverage;
		return;
	}
	whole->value += part.value;
	sum->coverage = fmin(sum->coverage, coverage);
	if (part.source > whole->source || (part.source == whole->source && !whole->note))
		*whole = (struct outcome){whole->value, part.source, part.note};
}

void counts_add(struct counts *counts, const struct profile *profile, const struct event_count *row)
{
	struct count_sum *sum = sum_for(counts, profile_string(profile, row->event), row->group);
	const char *note = row->note ? profile_string(profile, row->note) : NULL;

	if (!sum)
		return;
	if (row->unit)
		sum->unit = profile_string(profile, row->unit);
	if (row->source != SOURCE_UNAVAILABLE)
		add_value(sum, (struct outcome){(double)row->value, row->source, note},
			  fmax(0, fmin(row->coverage, 1)));
	else if (sum->outcome.source == SOURCE_UNAVAILABLE)
		sum->outcome.note = note;
	sum->has_gap |= row->source == SOURCE_UNAVAILABLE;
	if (sum->has_gap && sum->outcome.source == SOURCE_MEASURED)
		sum->outcome = (struct outcome){sum->outcome.value, SOURCE_ESTIMATED, GAP_NOTE};
}

bool event_count_is_of(const struct event_count *row, const struct profile *profile,
		       const char *region)
{
	return text_equals(profile_string(profile, row->region), region ? region : "");
}

/* Where rows go: those of one execution or of all to one sum, or each execution's to its own. */
struct destination {
	struct counts *counts;
	uint32_t execution;
	bool is_by_execution;
};

static void deliver(struct destination to, const struct profile *profile,
		    const struct event_count *row)
{
	if (to.execution == NO_INDEX || row->execution == to.execution)
		counts_add(&to.counts[to.is_by_execution ? row->execution : 0], profile, row);
}

static void deliver_counters(struct destination to, const struct profile *profile)
{
	VECTOR_EACH(counter, &profile->counters) {
		const struct event_count row = {.execution = counter->execution,
						.event = counter->name,
						.unit = counter->unit,
						.source = counter->source,
						.note = counter->note,
						.value = counter->value,
						.coverage = 1};

		if (!counter_is_peak(profile_string(profile, counter->name)))
			deliver(to, profile, &row);
	}
}

static void deliver_run(struct destination to, const struct profile *profile, const char *region)
{
	bool has_totals = false;

	VECTOR_EACH(row, &profile->event_counts)
		has_totals |= row->thread == NO_INDEX && event_count_is_of(row, profile, region);
	if (!region && !has_totals) {
		deliver_counters(to, profile);
		return;
	}
	/* A region may have only the rows of its threads. */
	VECTOR_EACH(row, &profile->event_counts) {
		if ((row->thread == NO_INDEX) == has_totals &&
		    event_count_is_of(row, profile, region))
			deliver(to, profile, row);
	}
}

void counts_add_run(struct counts *counts, const struct profile *profile, uint32_t execution,
		    const char *region)
{
	counts->is_simulated = profile_is_simulated(profile);
	deliver_run((struct destination){counts, execution}, profile, region);
}

struct counts_list counts_by_execution(const struct profile *profile, const char *region)
{
	struct counts_list list = {NEW_ARRAY(struct counts, profile->executions.count),
				   profile->executions.count};

	deliver_run((struct destination){list.items, NO_INDEX, true}, profile, region);
	return list;
}

void counts_list_deinit(struct counts_list *list)
{
	VECTOR_EACH(counts, list)
		counts_deinit(counts);
	free(list->items);
}

bool profile_is_simulated(const struct profile *profile)
{
	const json_t *fact =
		json_object_get(json_object_get(profile->facts, "recording"), "simulated");

	return fact && !json_is_false(fact) && !json_is_null(fact);
}

bool profile_is_counted(const struct profile *profile)
{
	const char *analysis = json_get_text(json_object_get(profile->facts, "task"), "analysis");

	return text_equals(analysis, "counters") && !profile_is_simulated(profile) &&
	       !json_get_bool(json_object_get(profile->facts, "task"), "simulate");
}

bool profile_has_named_events(const struct profile *profile)
{
	VECTOR_EACH(row, &profile->event_counts) {
		if (!row->region)
			return true;
	}
	return false;
}

double counts_seconds(const struct profile *profile, uint32_t execution)
{
	size_t first = execution == NO_INDEX ? 0 : execution;
	size_t end = execution == NO_INDEX ? profile->executions.count : first + 1;
	double elapsed_ns = 0;

	for (size_t i = first; i < end; i++) {
		int64_t part_ns = profile->executions.items[i].elapsed_ns;

		elapsed_ns += part_ns < 0 ? NAN : (double)part_ns;
	}
	return profile_is_simulated(profile) ? NAN : elapsed_ns / NS_PER_S;
}

static double merit(const struct count_sum *sum)
{
	return !sum || sum->outcome.source == SOURCE_UNAVAILABLE ? -1 : sum->coverage;
}

/* The event's best sum in a group, or in any with NULL. */
static const struct count_sum *best_sum(const struct counts *counts, const char *event,
					const uint32_t *group)
{
	const struct count_sum *best = NULL;

	for (uint32_t i = first_sum(counts, event); i != NO_INDEX; i = counts->sums.items[i].next) {
		const struct count_sum *sum = &counts->sums.items[i];

		if ((!group || sum->group == *group) && (!best || merit(sum) > merit(best)))
			best = sum;
	}
	return best;
}

const struct count_sum *counts_find(const struct counts *counts, const char *event)
{
	return best_sum(counts, event, NULL);
}

/* The group that has values of all the events, and was counted longest; or NULL. */
static const uint32_t *common_group(const struct counts *counts, const struct text_list *events)
{
	const uint32_t *best = NULL;
	double best_merit = -1;

	for (uint32_t i = first_sum(counts, events->items[0]); i != NO_INDEX;
	     i = counts->sums.items[i].next) {
		const uint32_t *group = &counts->sums.items[i].group;
		double least = 1;

		for (size_t j = 0; j < events->count && least > best_merit; j++)
			least = fmin(least, merit(best_sum(counts, events->items[j], group)));
		if (least > best_merit) {
			best = group;
			best_merit = least;
		}
	}
	return best;
}

struct outcome counts_missing(const struct counts *counts)
{
	return outcome_unavailable(counts->is_simulated ? "The simulation does not model it"
							: "It was not counted");
}

struct outcome counts_evaluate(const struct counts *counts, const struct formula *formula,
			       double seconds, struct outcome *used)
{
	struct outcome own[FORMULA_EVENT_LIMIT];
	const uint32_t *group = common_group(counts, &formula->events);

	if (!used)
		used = own;
	for (size_t i = 0; i < formula->events.count; i++) {
		const struct count_sum *sum = best_sum(counts, formula->events.items[i], group);

		used[i] = sum ? sum->outcome : counts_missing(counts);
	}
	return formula_evaluate(formula, used, seconds);
}
