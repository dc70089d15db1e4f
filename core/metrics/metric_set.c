#include "core/metrics/metric_set.h"

#include <string.h>

#include "core/metrics/definitions.h"
#include "core/metrics/set_file.h"
#include "core/query/units.h"

static const char *text_or(const json_t *json, const char *key, const char *fallback)
{
	const char *text = json_get_text(json, key);

	return text && strlen(text) <= METRIC_TEXT_LIMIT_BYTES ? text : fallback;
}

static void add_metric(struct metric_set *set, const json_t *json)
{
	const char *name = text_or(json, "name", NULL);
	const char *better = json_get_text(json, "better");
	const json_t *high = json_object_get(json, "high");
	struct derived_metric metric = {
		.name = name,
		.category = text_or(json, "category", "own"),
		.label = text_or(json, "label", name),
		.unit = text_or(json, "unit", "ratio"),
		.formula_text = text_or(json, "formula", ""),
		.meaning = text_or(json, "meaning", NULL),
		.better = text_equals(better, "lower") || text_equals(better, "higher") ? better
											: NULL,
		.high = json_is_number(high) ? json_number_value(high) : NAN,
	};
	AUTO(error) struct error *error = formula_parse(metric.formula_text, &metric.formula);

	if (error || !name || metric_set_find(set, name))
		formula_deinit(&metric.formula);
	else
		VECTOR_PUSH(&set->metrics, metric);
}

void metric_set_of_fact(struct metric_set *set, json_t *fact)
{
	const json_t *metrics = json_object_get(fact, "metrics");

	/* jansson counts references atomically, so threads may share the fact. */
	set->fact = json_incref(fact);
	for (size_t i = 0; i < json_array_size(metrics) && i < METRIC_LIMIT; i++)
		add_metric(set, json_array_get(metrics, i));
}

void metric_set_of_profile(struct metric_set *set, const struct profile *profile)
{
	json_t *fact = json_object_get(profile->facts, "metrics");
	AUTO_JSON json_t *generic = NULL;

	set->is_assumed = !json_is_object(fact);
	if (set->is_assumed)
		error_destroy(
			metrics_define(&(struct metric_request){.wants_all = true}, &generic));
	metric_set_of_fact(set, set->is_assumed ? generic : fact);
}

void metric_set_deinit(struct metric_set *set)
{
	VECTOR_EACH(metric, &set->metrics)
		formula_deinit(&metric->formula);
	vector_deinit(&set->metrics);
	json_decref(set->fact);
}

const struct derived_metric *metric_set_find(const struct metric_set *set, const char *name)
{
	VECTOR_EACH(metric, &set->metrics) {
		if (text_equals(metric->name, name))
			return metric;
	}
	return NULL;
}

const json_t *metric_set_entry(const struct metric_set *set, const char *list, const char *name)
{
	const json_t *entries = json_object_get(set->fact, list);

	for (size_t i = 0; i < json_array_size(entries) && i < METRIC_EVENT_LIMIT; i++) {
		if (text_equals(json_get_text(json_array_get(entries, i), "name"), name))
			return json_array_get(entries, i);
	}
	return NULL;
}

void derived_metric_describe(json_t *json, const struct derived_metric *metric)
{
	json_set_text(json, "name", metric->name);
	json_set_text(json, "category", metric->category);
	json_set_text(json, "label", metric->label);
	json_set_text(json, "unit", metric->unit);
	json_set_text(json, "formula", metric->formula_text);
	json_set_text(json, "meaning", metric->meaning);
	json_set_text(json, "better", metric->better);
	json_set_quantity(json, "high", metric->high);
}

/* Three digits, also of a small value: a miss ratio of 0.02% is not zero. */
static char *format_plain(double value)
{
	if (fabs(value) >= 1000)
		return units_format(value, "count");
	if (value == 0)
		return text_copy("0");
	if (fabs(value) < 0.001)
		return text_format("%.1e", value);

	int decimals = fabs(value) >= 99.95   ? 0
		       : fabs(value) >= 9.995 ? 1
		       : fabs(value) >= 0.1   ? 2
					      : 3;

	return text_format("%.*f", decimals, value);
}

char *derived_metric_format(double value, const char *unit)
{
	static const char *const usual[] = {"count", "ns", "bytes"};
	bool is_share = text_equals(unit, "share");

	if (text_index(unit, usual, ARRAY_LENGTH(usual)) >= 0)
		return units_format(value, unit);
	if (is_share && value != 0 && fabs(value) < 1e-5)
		return text_copy(value > 0 ? "<0.001%" : "-0.000%");

	AUTO_FREE char *number = format_plain(is_share ? value * 100 : value);

	if (is_share || text_equals(unit, "ratio"))
		return text_format("%s%s", number, is_share ? "%" : "");
	return text_format("%s %s", number, unit);
}
