/* Metrics over time, from the rates of their events in each bucket. */
#include <string.h>

#include "core/query/counters/count_sheet.h"
#include "core/query/series.h"

#define SERIES_PREFIX "event."

/* By event, its rates; only of those that have any. */
static json_t *rates_by_event(const json_t *chart)
{
	json_t *events = json_object();
	json_t *series;
	size_t index;

	json_array_foreach(json_object_get(chart, "series"), index, series) {
		if (json_get_number(series, "covered_ns") > 0)
			json_object_set(events,
					json_get_text(series, "name") + strlen(SERIES_PREFIX),
					json_object_get(series, "values"));
	}
	return events;
}

/* NULL if one of its events has no series. A rate is the count of one second. */
static json_t *metric_values(const struct formula *formula, const json_t *events)
{
	const json_t *rates[FORMULA_EVENT_LIMIT] = {0};
	struct outcome counts[FORMULA_EVENT_LIMIT] = {0};

	for (size_t i = 0; i < formula->events.count; i++) {
		rates[i] = json_object_get(events, formula->events.items[i]);
		if (!rates[i])
			return NULL;
	}

	json_t *values = json_array();

	for (size_t bucket = 0; bucket < json_array_size(rates[0]); bucket++) {
		for (size_t i = 0; i < formula->events.count; i++) {
			const json_t *rate = json_array_get(rates[i], bucket);

			counts[i].value = json_is_number(rate) ? json_number_value(rate) : NAN;
		}
		json_array_append_new(values,
				      json_quantity(formula_evaluate(formula, counts, 1).value));
	}
	return values;
}

struct error *count_sheet_over_time(const struct count_sheet *sheet, const char *execution,
				    size_t buckets, json_t **out)
{
	AUTO_JSON json_t *chart = NULL;

	TRY(query_series(sheet->profile,
			 &(struct series_request){SERIES_PREFIX, execution, buckets}, &chart));

	AUTO_JSON json_t *events = rates_by_event(chart);

	*out = json_null();
	if (sheet->region || json_object_size(events) == 0)
		return NULL;

	json_t *metrics = json_object();

	VECTOR_EACH(metric, &sheet->set.metrics) {
		json_t *values = metric_values(&metric->formula, events);

		if (values)
			json_object_set_new(metrics, metric->name, values);
	}
	json_object_del(chart, "series");
	json_object_set_new(chart, "metrics", metrics);
	json_object_set(chart, "events", events);
	*out = TAKE(chart);
	return NULL;
}
