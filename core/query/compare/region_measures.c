#include "core/query/compare/region_measures.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/metrics/counts.h"
#include "core/query/regions/region_names.h"

#define RUNNING_TIME_NAME "running-time"
#define OFF_CPU_TIME_NAME "off-cpu-time"
#define CALLS_NAME "calls"

/* A file from elsewhere may have any number, and each is looked for in all of its counts. */
enum {
	EVENT_LIMIT = 128
};

static const struct measure own_measures[] = {
	{MEASURE_ELAPSED, REGION_TIME_NAME, "region time"},
	{MEASURE_COUNTER, RUNNING_TIME_NAME, "running time"},
	{MEASURE_COUNTER, OFF_CPU_TIME_NAME, "time off the CPU"},
	{MEASURE_COUNTER, CALLS_NAME, CALLS_NAME},
};

static const struct measure *own_measure(const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(own_measures); i++) {
		if (text_equals(own_measures[i].name, name))
			return &own_measures[i];
	}
	return NULL;
}

struct error *region_check_sides(const struct profile *const profiles[SIDE_COUNT], const char *text)
{
	uint32_t name = 0;

	for (enum side side = 0; side < SIDE_COUNT && region_is_given(text); side++)
		TRY(region_find(profiles[side], text, side_names[side], &name));
	return NULL;
}

static double value_of_row(const struct region_time *row, const char *name)
{
	if (text_equals(name, CALLS_NAME))
		return (double)row->calls;
	if (text_equals(name, RUNNING_TIME_NAME))
		return (double)row->running_ns;
	if (text_equals(name, OFF_CPU_TIME_NAME))
		return (double)row->wall_ns - (double)row->running_ns;
	return (double)row->wall_ns;
}

/* An execution that never entered the region spent no time in it. `values` may be NULL. */
static struct measurements measure_rows(const struct profile *profile, const struct region *region,
					const char *name, double *values)
{
	struct batches batches = batches_of(profile);
	struct provenance time = region->sum.time;
	struct measurements series = {
		.known = batches.executions,
		.source = region->rows.count ? time.source : SOURCE_UNAVAILABLE,
		.unit = text_equals(name, CALLS_NAME) ? "count" : "ns",
		.note = time.note ? profile_string(profile, time.note) : NULL,
	};

	VECTOR_EACH(index, &region->rows) {
		const struct region_time *row = &profile->regions.items[*index];
		double value = fmax(0, value_of_row(row, name));

		series.sums[batch_of(&batches, row->execution)] += value;
		if (values)
			values[row->execution] += value;
	}
	return series;
}

static struct measurements measure_event(const struct profile *profile, const struct region *region,
					 const char *event, double *values)
{
	struct batches batches = batches_of(profile);
	AUTO(counts) struct counts counts = {0};

	VECTOR_EACH(index, &region->counts) {
		const struct event_count *row = &profile->event_counts.items[*index];

		if (text_equals(profile_string(profile, row->event), event))
			counts_add(&counts, profile, row);
	}

	const struct count_sum *best = counts_find(&counts, event);

	if (!best)
		return (struct measurements){.source = SOURCE_UNAVAILABLE};

	struct measurements series = {.known = batches.executions,
				      .source = best->has_gap ? SOURCE_UNAVAILABLE
							      : best->outcome.source,
				      .unit = best->unit,
				      .note = best->outcome.note};

	VECTOR_EACH(index, &region->counts) {
		const struct event_count *row = &profile->event_counts.items[*index];

		if (row->group != best->group ||
		    !text_equals(profile_string(profile, row->event), event))
			continue;
		series.sums[batch_of(&batches, row->execution)] += (double)row->value;
		if (values)
			values[row->execution] += (double)row->value;
	}
	return series;
}

static struct measurements measure_region(const struct regions *only, const char *name,
					  double *values)
{
	return own_measure(name) ? measure_rows(only->profile, only->list.items, name, values)
				 : measure_event(only->profile, only->list.items, name, values);
}

struct measurements region_measure_side(const struct filter *filter, const char *name,
					double *values)
{
	AUTO(regions) struct regions only = regions_collect(filter);

	return measure_region(&only, name, values);
}

double region_running_ns(const struct filter *filter)
{
	AUTO(regions) struct regions only = regions_collect(filter);
	const struct region_sum *sum = &only.list.items->sum;

	return sum->time.source != SOURCE_UNAVAILABLE && sum->running_ns > 0 ? sum->running_ns
									     : NAN;
}

struct measurements region_time_measurements(const struct profile *profile,
					     const struct region *region)
{
	return measure_rows(profile, region ? region : &(struct region){0}, REGION_TIME_NAME, NULL);
}

struct measure region_measure_of(const struct pairing *pairing, const char *name)
{
	struct measure measure = *own_measure(name);

	for (enum side side = 0; side < SIDE_COUNT; side++)
		measure.sides[side] = region_measure_side(&pairing->runs[side].filter, name, NULL);
	return measure;
}

static void add_events(measure_list *measures, const struct regions *only,
		       struct string_pool *known)
{
	VECTOR_EACH(index, &only->list.items->counts) {
		uint32_t event = only->profile->event_counts.items[*index].event;
		const char *name = profile_string(only->profile, event);
		size_t count = known->strings.count;

		if (count < EVENT_LIMIT && !own_measure(name) &&
		    string_pool_intern(known, name) == count)
			VECTOR_PUSH(measures, (struct measure){MEASURE_COUNTER, name, name});
	}
}

void region_measures_add(measure_list *measures, const struct pairing *pairing)
{
	AUTO(regions) struct regions baseline = regions_collect(&pairing->runs[BASELINE].filter);
	AUTO(regions) struct regions candidate = regions_collect(&pairing->runs[CANDIDATE].filter);
	AUTO(string_pool) struct string_pool events = {0};
	size_t first = measures->count;

	for (size_t i = 0; i < ARRAY_LENGTH(own_measures); i++)
		VECTOR_PUSH(measures, own_measures[i]);
	add_events(measures, &baseline, &events);
	add_events(measures, &candidate, &events);
	for (size_t i = first; i < measures->count; i++) {
		struct measure *measure = &measures->items[i];

		measure->sides[BASELINE] = measure_region(&baseline, measure->name, NULL);
		measure->sides[CANDIDATE] = measure_region(&candidate, measure->name, NULL);
	}
}

static void list_events(struct string_pool *names, const struct profile *profile, const char *text)
{
	uint32_t region = 0;

	error_destroy(region_find(profile, text, "run", &region));
	VECTOR_EACH(row, &profile->event_counts) {
		if (region && row->region == region && names->strings.count < EVENT_LIMIT)
			string_pool_intern(names, profile_string(profile, row->event));
	}
}

struct error *region_measure_check_name(const struct profile *const profiles[SIDE_COUNT],
					const char *region, const char *name)
{
	AUTO(string_pool) struct string_pool names = {0};
	AUTO(buffer) struct buffer choices = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(own_measures); i++)
		string_pool_intern(&names, own_measures[i].name);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		list_events(&names, profiles[side], region);
	if (profile_wait_metric(profiles[BASELINE]) == 0 &&
	    profile_wait_metric(profiles[CANDIDATE]) == 0)
		string_pool_intern(&names, IDLE_TIME_NAME);
	if (measure_is_elapsed(name) || string_pool_find(&names, name, strlen(name)) != NO_INDEX)
		return NULL;
	VECTOR_EACH(metric, &profiles[BASELINE]->metrics)
		string_pool_intern(&names, profile_string(profiles[BASELINE], metric->name));
	VECTOR_EACH(known, &names.strings)
		buffer_format(&choices, "%s%s", choices.size ? ", " : "", known->bytes);

	struct error *error =
		error_create(ERROR_INVALID, NULL, "The region has no metric \"%.200s\"", name);

	return error_with_field(error_with_remedy(error, "Choose one of: %s.", choices.bytes),
				"metric");
}
