#include "core/query/counters/counters.h"

#include "core/base/clock.h"
#include "core/base/name_list.h"
#include "core/query/counters/count_sheet.h"
#include "core/query/executions.h"
#include "core/query/weighing.h"

enum {
	DEFAULT_THREADS = 100,
	ROW_LIMIT = 1000, /* of threads, executions and regions */
};

/* Of a metric, or else of an event. An execution that broke off would pull the mean down. */
static json_t *spread_to_json(const struct count_sheet *sheet, const struct formula *formula,
			      const char *event)
{
	AUTO_VECTOR VECTOR(double) values = {0};
	double least = INFINITY;
	double most = -INFINITY;
	double mean = 0;
	double squares = 0;

	for (size_t i = 0; i < sheet->executions.count; i++) {
		const struct counts *counts = &sheet->executions.items[i];
		double value =
			formula ? counts_evaluate(counts, formula, sheet->seconds[i], NULL).value
				: counts_event_value(counts, event);

		if (isfinite(value) && execution_is_whole(&sheet->profile->executions.items[i]))
			VECTOR_PUSH(&values, value);
	}
	VECTOR_EACH(value, &values) {
		least = fmin(least, *value);
		most = fmax(most, *value);
		mean += *value / (double)values.count;
	}
	VECTOR_EACH(value, &values)
		squares += pow(*value - mean, 2);
	if (values.count < 2 || !isfinite(squares))
		return json_null();
	return json_pack(
		"{so so so so}", "mean", json_quantity(mean), "least", json_quantity(least), "most",
		json_quantity(most), "deviation",
		json_quantity(least == most ? 0 : sqrt(squares / (double)(values.count - 1))));
}

static json_t *metric_to_json(const struct count_sheet *sheet, const struct derived_metric *metric)
{
	struct outcome used[FORMULA_EVENT_LIMIT];
	struct outcome outcome = count_sheet_metric(sheet, metric, used);
	json_t *events = json_array();
	json_t *json = json_object();

	for (size_t i = 0; i < metric->formula.events.count; i++)
		json_array_append_new(events, json_pack("{so so}", "name",
							json_text(metric->formula.events.items[i]),
							"value", json_quantity(used[i].value)));
	derived_metric_describe(json, metric);
	outcome_describe(json, &outcome);
	json_object_set_new(json, "events", events);
	json_object_set_new(json, "spread", spread_to_json(sheet, &metric->formula, NULL));
	return json;
}

static json_t *category_to_json(const struct metric_set *set, const char *name)
{
	const json_t *known = metric_set_entry(set, "categories", name);

	return json_pack("{so so so s[]}", "name", json_text(name), "label",
			 json_text(json_get_text(known, "label") ?: name), "meaning",
			 json_text(json_get_text(known, "meaning")), "metrics");
}

static json_t *categories_to_json(const struct count_sheet *sheet)
{
	AUTO_JSON json_t *by_name = json_object();
	json_t *categories = json_array();

	VECTOR_EACH(metric, &sheet->set.metrics) {
		json_t *category = json_object_get(by_name, metric->category);

		if (!category) {
			category = category_to_json(&sheet->set, metric->category);
			json_object_set(by_name, metric->category, category);
			json_array_append_new(categories, category);
		}
		json_array_append_new(json_object_get(category, "metrics"),
				      metric_to_json(sheet, metric));
	}
	return categories;
}

/* Intel's slots and their shares are only read, and an uncore event belongs to no instruction. */
static bool can_sample(const char *name, const json_t *known, const struct count_sum *sum)
{
	return sum && isfinite(sum->outcome.value) && sum->outcome.source != SOURCE_SIMULATED &&
	       (json_get_text(known, "encoding") || !text_starts_with(name, "uncore")) &&
	       !text_starts_with(name, "topdown-") && !text_equals(name, "slots");
}

static json_t *event_to_json(const struct count_sheet *sheet, const char *name)
{
	const json_t *known = metric_set_entry(&sheet->set, "events", name);
	const struct count_sum *sum = counts_find(&sheet->whole, name);
	struct outcome outcome = sum ? sum->outcome : counts_missing(&sheet->whole);
	json_t *json = json_object();

	json_set_text(json, "name", name);
	json_set_text(json, "meaning", json_get_text(known, "meaning"));
	json_set_text(json, "unit", sum ? sum->unit : "count");
	outcome_describe(json, &outcome);
	json_set_quantity(json, "coverage", sum && isfinite(outcome.value) ? sum->coverage : NAN);
	json_set_bool(json, "chosen", json_get_bool(known, "chosen"));
	json_set_bool(json, "can_sample", can_sample(name, known, sum));
	json_set_bool(json, "has_samples", metric_find(sheet->profile, name) != NO_INDEX);
	json_object_set_new(json, "spread", spread_to_json(sheet, NULL, name));
	return json;
}

static json_t *executions_of(const struct count_sheet *sheet)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < sheet->executions.count && i < ROW_LIMIT; i++) {
		json_t *row = json_object();

		json_set_integer(row, "execution", (int64_t)i + 1);
		json_set_quantity(row, "elapsed_ns", round(sheet->seconds[i] * NS_PER_S));
		count_sheet_set_values(row, sheet, &sheet->executions.items[i], sheet->seconds[i]);
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *set_labels(const struct metric_set *set)
{
	const json_t *sets = json_object_get(set->fact, "sets");
	json_t *labels = json_array();

	for (size_t i = 0; i < json_array_size(sets) && i < ROW_LIMIT; i++) {
		if (json_is_string(json_array_get(sets, i)))
			json_array_append(labels, json_array_get(sets, i));
	}
	return labels;
}

static json_t *sheet_to_json(const struct count_sheet *sheet, size_t thread_limit)
{
	json_t *events = json_array();
	json_t *json = json_object();

	VECTOR_EACH(event, &sheet->events.strings)
		json_array_append_new(events, event_to_json(sheet, event->bytes));
	json_set_bool(json, "simulated", sheet->whole.is_simulated);
	json_set_text(json, "cpu", json_get_text(sheet->set.fact, "cpu"));
	json_object_set_new(json, "sets", set_labels(&sheet->set));
	json_set_text(json, "region", sheet->region);
	json_set_quantity(json, "elapsed_ns", round(sheet->whole_seconds * NS_PER_S));
	json_object_set_new(json, "categories", categories_to_json(sheet));
	json_object_set_new(json, "events", events);
	json_object_set_new(json, "executions", executions_of(sheet));
	count_sheet_set_threads(json, sheet, thread_limit);
	return json;
}

static void list_regions(const struct profile *profile, struct text_list *regions)
{
	AUTO(map) struct map seen = {0};

	VECTOR_EACH(row, &profile->event_counts) {
		const char *name = profile_string(profile, row->region);

		if (name[0] && group_number(&seen, row->region) == regions->count)
			text_list_add(regions, name);
	}
}

static struct error *check_request(const struct counters_request *request, const char *region,
				   const struct text_list *regions)
{
	if (request->limit > ROW_LIMIT)
		return error_with_field(error_create(ERROR_INVALID, "Ask for at most 1000.",
						     "%zu threads are too many", request->limit),
					"limit");
	if (region && !name_list_has(regions, region))
		return error_with_field(
			error_create(ERROR_NOT_FOUND, "Take one from the run's regions.",
				     "Nothing was counted in a region \"%.200s\"", region),
			"region");
	return NULL;
}

struct error *query_counters(const struct profile *profile, const struct counters_request *request,
			     json_t **out)
{
	const char *region = request->region && request->region[0] ? request->region : NULL;
	AUTO(text_list) struct text_list regions = {0};
	AUTO(count_sheet) struct count_sheet sheet = {0};
	AUTO(filter) struct filter filter = {0};
	json_t *over_time = json_null();

	list_regions(profile, &regions);
	TRY(check_request(request, region, &regions));
	TRY(filter_init(&filter, profile, &(struct selection){.execution = request->execution}));
	count_sheet_init(&sheet, profile, filter.execution, region);
	if (!request->is_timeless)
		TRY(count_sheet_over_time(&sheet, request->execution, request->buckets,
					  &over_time));
	*out = sheet_to_json(&sheet, request->limit ? request->limit : DEFAULT_THREADS);
	json_object_set_new(*out, "regions", json_text_list(&regions));
	json_object_set_new(*out, "over_time", over_time);
	return NULL;
}
