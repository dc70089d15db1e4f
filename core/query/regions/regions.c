#include "core/query/regions/regions.h"

#include "core/base/memory.h"
#include "core/metrics/counts.h"
#include "core/metrics/metric_set.h"
#include "core/profile/problem.h"
#include "core/query/describe.h"
#include "core/query/figures.h"
#include "core/query/regions/region_parts.h"

enum {
	SUMMARY_ROWS = 6,
	THREAD_LIMIT = 100, /* of one region */
	/* A file from elsewhere may have any number of executions, and each region lists them. */
	REPEAT_VALUE_LIMIT = 1 << 20,
};

/* What the rows of one answer share. */
struct listing {
	const struct filter *filter;
	double elapsed_ns;
	struct metric_set metrics;
	bool has_repeats;
};

static double elapsed_of(const struct filter *filter)
{
	double elapsed_ns = 0;

	for (size_t i = 0; i < filter->run->executions.count; i++) {
		const struct execution *execution = &filter->run->executions.items[i];

		if (filter->execution == NO_INDEX || filter->execution == i)
			elapsed_ns += execution->ending == ENDING_NONE || execution->elapsed_ns <= 0
					      ? NAN
					      : (double)execution->elapsed_ns;
	}
	return elapsed_ns;
}

static void set_sum(json_t *json, const struct profile *profile, const struct region_sum *sum)
{
	double wall_ns = sum->time.source == SOURCE_UNAVAILABLE ? NAN : sum->wall_ns;

	json_set_quantity(json, "calls", sum->calls);
	json_set_quantity(json, "recursive_calls", sum->recursive_calls);
	json_set_quantity(json, "cut_calls", sum->cut_calls);
	json_set_quantity(json, "wall_ns", wall_ns);
	json_set_quantity(json, "per_call_ns", region_per_call_ns(sum));
	provenance_set_json(json, profile, sum->time);
	json_object_set_new(json, "parts", region_parts_to_json(profile, sum));
}

static int compare_rows(const void *left_item, const void *right_item, void *context)
{
	const struct region_time *rows = context;
	uint32_t left = *(const uint32_t *)left_item;
	uint32_t right = *(const uint32_t *)right_item;
	int order = COMPARE(rows[right].wall_ns, rows[left].wall_ns);

	return order ? order : COMPARE(left, right);
}

static json_t *threads_to_json(const struct listing *listing, const struct region *region)
{
	const struct profile *profile = listing->filter->run;
	AUTO_VECTOR VECTOR(uint32_t) longest = {0};
	json_t *array = json_array();

	VECTOR_EACH(index, &region->rows)
		VECTOR_PUSH(&longest, *index);
	VECTOR_KEEP_FIRST(&longest, THREAD_LIMIT, compare_rows, profile->regions.items);
	VECTOR_EACH(index, &longest) {
		const struct region_time *row = &profile->regions.items[*index];
		struct region_sum sum = {0};
		json_t *json = json_object();

		region_sum_add(&sum, row);
		describe_thread(json, profile, (uint32_t)MIN(row->thread, profile->threads.count));
		json_set_integer(json, "execution", row->execution + 1);
		set_sum(json, profile, &sum);
		json_array_append_new(array, json);
	}
	return array;
}

static json_t *repeats_of(const struct listing *listing, const struct region *region)
{
	const struct profile *profile = listing->filter->run;

	if (!listing->has_repeats || region->sum.time.source == SOURCE_UNAVAILABLE)
		return json_null();

	AUTO_FREE double *values = NEW_ARRAY(double, profile->executions.count);

	VECTOR_EACH(index, &region->rows) {
		const struct region_time *row = &profile->regions.items[*index];

		values[row->execution] += fmax(0, (double)row->wall_ns);
	}
	return time_figure_to_json(profile, REGION_TIME_NAME, region->sum.time.source, values);
}

static json_t *outcome_to_json(const char *name, const char *unit, const struct outcome *outcome)
{
	AUTO_FREE char *reason = outcome_reason(outcome);
	json_t *json = json_object();

	json_set_text(json, "name", name);
	json_set_quantity(json, "value", outcome->value);
	json_set_text(json, "unit", unit);
	json_set_text(json, "source", value_source_names[outcome->source]);
	json_set_text(json, "note", reason);
	return json;
}

static json_t *counters_of(const struct counts *counts)
{
	json_t *array = json_array();

	VECTOR_EACH(sum, &counts->sums) {
		if (counts_find(counts, sum->event) == sum)
			json_array_append_new(
				array, outcome_to_json(sum->event, sum->unit, &sum->outcome));
	}
	return array;
}

/* Those that cannot be worked out are left out: the counters say why. */
static json_t *metrics_of(const struct listing *listing, const struct counts *counts,
			  double wall_ns)
{
	json_t *array = json_array();

	VECTOR_EACH(metric, &listing->metrics.metrics) {
		struct outcome outcome =
			counts_evaluate(counts, &metric->formula, wall_ns / 1e9, NULL);

		if (isnan(outcome.value) || counts_find(counts, metric->formula_text))
			continue;

		json_t *json = outcome_to_json(metric->name, metric->unit, &outcome);

		json_set_text(json, "label", metric->label);
		json_set_text(json, "formula", metric->formula_text);
		json_array_append_new(array, json);
	}
	return array;
}

static void set_details(json_t *json, const struct listing *listing, const struct region *region)
{
	const struct profile *profile = listing->filter->run;
	AUTO(counts) struct counts counts = {0};

	VECTOR_EACH(index, &region->counts)
		counts_add(&counts, profile, &profile->event_counts.items[*index]);
	json_object_set_new(json, "counters", counters_of(&counts));
	json_object_set_new(json, "metrics", metrics_of(listing, &counts, region->sum.wall_ns));
	json_object_set_new(json, "threads", threads_to_json(listing, region));
	json_set_integer(json, "thread_rows", (int64_t)region->rows.count);
	json_object_set_new(json, "repeats", repeats_of(listing, region));
}

static json_t *region_to_json(const struct listing *listing, const struct region *region)
{
	const struct profile *profile = listing->filter->run;
	bool has_share = region->threads == 1 && region->sum.time.source != SOURCE_UNAVAILABLE;
	json_t *json = json_object();

	json_set_text(json, "name", profile_string(profile, region->name));
	json_set_text(json, "parent",
		      region->parent ? profile_string(profile, region->parent) : NULL);
	json_set_integer(json, "depth", region->depth);
	set_sum(json, profile, &region->sum);
	json_set_quantity(json, "share",
			  has_share ? region->sum.wall_ns / listing->elapsed_ns : NAN);
	json_set_integer(json, "thread_count", (int64_t)region->threads);
	json_set_quantity(json, "longest_thread_ns", region->longest_thread_ns);
	return json;
}

static void set_regions(json_t *json, const struct filter *filter, size_t limit, bool is_brief)
{
	AUTO(regions) struct regions regions = regions_collect(filter);
	size_t executions = filter->run->executions.count;
	struct listing listing = {filter, elapsed_of(filter)};
	json_t *array = json_array();

	json_set_integer(json, "region_count", (int64_t)regions.list.count);
	regions_nest(&regions, limit);
	listing.has_repeats = executions > 1 && filter->execution == NO_INDEX &&
			      executions * regions.list.count <= REPEAT_VALUE_LIMIT;
	if (!is_brief && regions.list.count)
		metric_set_of_profile(&listing.metrics, filter->run);
	VECTOR_EACH(region, &regions.list) {
		json_t *row = region_to_json(&listing, region);

		if (!is_brief)
			set_details(row, &listing, region);
		json_array_append_new(array, row);
	}
	metric_set_deinit(&listing.metrics);
	json_object_set_new(json, "regions", array);
}

void regions_set_for_report(json_t *json, const struct filter *filter)
{
	set_regions(json, filter, REGION_ROW_LIMIT, false);
}

void regions_set_for_summary(json_t *json, const struct filter *filter)
{
	set_regions(json, filter, SUMMARY_ROWS, true);
}

/* The recorder's warnings about markers. */
static json_t *problems_of(const struct profile *profile)
{
	json_t *problems = json_array();
	const json_t *warning;
	size_t index;

	json_array_foreach(json_object_get(profile->facts, "warnings"), index, warning) {
		const char *kind = json_get_text(warning, "kind");
		const char *message = json_get_text(warning, "message");

		if (kind && message && text_starts_with(kind, "region"))
			problem_add(problems, kind, json_get_text(warning, "remedy"), "%s",
				    message);
	}
	return problems;
}

struct error *query_regions(const struct profile *profile, const struct regions_request *request,
			    json_t **out)
{
	const struct selection *given = &request->selection;
	const struct selection selection = {.execution = given->execution,
					    .threads = given->threads,
					    .region = given->region,
					    .is_typed = given->is_typed};
	AUTO(filter) struct filter filter = {0};
	bool is_brief = false;

	TRY(selection_read_switch(request->brief, "brief", &is_brief));
	TRY(filter_init(&filter, profile, &selection));
	*out = json_object();
	set_regions(*out, &filter, request->limit ? request->limit : REGION_ROW_LIMIT, is_brief);
	json_set_integer(*out, "executions",
			 filter.execution == NO_INDEX ? (int64_t)profile->executions.count : 1);
	json_object_set_new(*out, "problems", problems_of(profile));
	return NULL;
}
