#include "cli/counters_report.h"

#include <string.h>

#include "cli/results.h"
#include "core/base/buffer.h"
#include "core/metrics/metric_set.h"

enum {
	BRIEF_METRICS = 6,
	THREAD_COLUMNS = 6,
};

static bool has_value(const json_t *item)
{
	return json_is_number(json_object_get(item, "value"));
}

/* An estimate has a tilde. The caller frees it. */
static char *value_text(const json_t *item, const json_t *value)
{
	bool is_estimate = text_equals(json_get_text(item, "source"), "estimated");

	if (!json_is_number(value))
		return text_copy("unavailable");

	AUTO_FREE char *text =
		derived_metric_format(json_number_value(value), json_get_text(item, "unit"));

	return text_format("%s%s", is_estimate ? "~" : "", text);
}

/* The standard deviation as a share of the mean, or NULL. */
static char *spread_text(const json_t *item)
{
	const json_t *spread = json_object_get(item, "spread");
	double share = json_get_number(spread, "deviation") / fabs(json_get_number(spread, "mean"));

	return isfinite(share) ? text_format("±%.1f%%", 100 * share) : NULL;
}

static bool is_repeated(const json_t *counted)
{
	return json_array_size(json_object_get(counted, "executions")) > 0;
}

/* Every metric of every category, in one array. */
static json_t *all_metrics(const json_t *counted)
{
	json_t *metrics = json_array();
	json_t *category;
	size_t index;

	json_array_foreach(json_object_get(counted, "categories"), index, category)
		json_array_extend(metrics, json_object_get(category, "metrics"));
	return metrics;
}

static void print_table(const struct text_table *table)
{
	if (table->cells.count == table->columns.count)
		return;
	putchar('\n');
	text_table_print(table);
}

static void add_value_columns(struct text_table *table, const json_t *counted, const char *title)
{
	text_table_add_column(table, title, false);
	text_table_add_column(table, json_get_bool(counted, "simulated") ? "Simulated" : "Value",
			      true);
	if (is_repeated(counted))
		text_table_add_column(table, "Deviation", true);
}

static void add_value_cells(struct text_table *table, const json_t *counted, const json_t *item,
			    const char *name)
{
	text_table_add(table, name);
	text_table_adopt(table, value_text(item, json_object_get(item, "value")));
	if (is_repeated(counted))
		text_table_adopt(table, spread_text(item));
}

static void print_category(const json_t *counted, const json_t *category)
{
	AUTO(text_table) struct text_table table = {0};
	json_t *metric;
	size_t index;

	add_value_columns(&table, counted, json_get_text(category, "label"));
	text_table_add_column(&table, "", false);
	text_table_add_column(&table, "Formula", false);
	json_array_foreach(json_object_get(category, "metrics"), index, metric) {
		bool is_high = json_is_number(json_object_get(metric, "high")) &&
			       json_get_number(metric, "value") >= json_get_number(metric, "high");

		if (!has_value(metric))
			continue;
		add_value_cells(&table, counted, metric, json_get_text(metric, "label"));
		text_table_add(&table, is_high ? "high" : NULL);
		text_table_add(&table, json_get_text(metric, "formula"));
	}
	print_table(&table);
}

static char *event_remark(const json_t *event)
{
	double coverage = json_get_number(event, "coverage");

	if (coverage < 1)
		return text_format("scaled up from %g%% of the time", floor(1000 * coverage) / 10);
	return text_equals(json_get_text(event, "source"), "simulated")
		       ? NULL
		       : text_copy(json_get_text(event, "note"));
}

static void print_events(const json_t *counted)
{
	AUTO(text_table) struct text_table table = {0};
	json_t *event;
	size_t index;

	add_value_columns(&table, counted, "Event");
	text_table_add_column(&table, "", false);
	json_array_foreach(json_object_get(counted, "events"), index, event) {
		if (!has_value(event))
			continue;
		add_value_cells(&table, counted, event, json_get_text(event, "name"));
		text_table_adopt(&table, event_remark(event));
	}
	print_table(&table);
}

/* A metric's note begins with its event. Without that, many share one reason. */
static const char *reason_of(const json_t *item)
{
	const char *note = json_get_text(item, "note") ?: "It was not counted";
	json_t *event;
	size_t index;

	if (!text_equals(json_get_text(item, "source"), "unavailable"))
		return note;
	json_array_foreach(json_object_get(item, "events"), index, event) {
		AUTO_FREE char *prefix = text_format("%s: ", json_get_text(event, "name"));

		if (text_starts_with(note, prefix))
			return note + strlen(prefix);
	}
	return note;
}

static void add_lack(json_t *by_reason, const json_t *item)
{
	const char *others = json_get_text(by_reason, reason_of(item));
	AUTO_FREE char *names = text_format("%s%s%s", others ? others : "", others ? ", " : "",
					    json_get_text(item, "name"));

	json_set_text(by_reason, reason_of(item), names);
}

/* The metrics and the chosen events that have no value, together where the reason is one. */
static void print_lacks(const json_t *counted)
{
	AUTO_JSON json_t *metrics = all_metrics(counted);
	AUTO_JSON json_t *by_reason = json_object();
	const char *reason;
	json_t *item;
	size_t index;

	json_array_foreach(json_object_get(counted, "events"), index, item) {
		if (!has_value(item) && json_get_bool(item, "chosen"))
			add_lack(by_reason, item);
	}
	json_array_foreach(metrics, index, item) {
		if (!has_value(item))
			add_lack(by_reason, item);
	}
	if (json_object_size(by_reason))
		putchar('\n');
	json_object_foreach(by_reason, reason, item) {
		AUTO_FREE char *line = text_format("%s%s Unavailable: %s.", reason,
						   text_ends_with(reason, ".") ? "" : ".",
						   json_string_value(item));

		results_print_labelled(stdout, "No value", line);
	}
}

void counters_report_print_header(const json_t *counted)
{
	AUTO(buffer) struct buffer sets = {0};
	json_t *set;
	size_t index;

	json_array_foreach(json_object_get(counted, "sets"), index, set)
		buffer_format(&sets, "%s%s", index ? ", " : "", json_string_value(set));
	if (sets.size)
		results_print_field("Metrics", "%s", buffer_text(&sets));
}

void counters_report_print(const json_t *counted)
{
	json_t *category;
	size_t index;

	json_array_foreach(json_object_get(counted, "categories"), index, category)
		print_category(counted, category);
	print_events(counted);
	print_lacks(counted);
}

/* The CPU time, the events that the task named, and as many metrics as fit after those. */
static json_t *thread_columns(const json_t *counted)
{
	AUTO_JSON json_t *metrics = all_metrics(counted);
	json_t *columns = json_array();
	json_t *item;
	size_t index;

	json_array_foreach(json_object_get(counted, "events"), index, item) {
		if (has_value(item) && (json_get_bool(item, "chosen") ||
					text_equals(json_get_text(item, "name"), "task-clock")))
			json_array_append(columns, item);
	}
	json_array_foreach(metrics, index, item) {
		if (has_value(item) && json_array_size(columns) < THREAD_COLUMNS)
			json_array_append(columns, item);
	}
	return columns;
}

void counters_report_print_threads(const json_t *counted)
{
	const json_t *threads = json_object_get(counted, "threads");
	int64_t count = json_get_integer(counted, "thread_count");
	AUTO_JSON json_t *columns = thread_columns(counted);
	AUTO(text_table) struct text_table table = {0};
	json_t *column;
	size_t index;

	text_table_add_column(&table, "Thread", false);
	text_table_add_column(&table, "TID", true);
	json_array_foreach(columns, index, column)
		text_table_add_column(&table, json_get_text(column, "name"), true);
	for (size_t i = 0; i < json_array_size(threads); i++) {
		const json_t *thread = json_array_get(threads, i);

		text_table_add(&table, json_get_text(thread, "thread"));
		text_table_adopt(&table, text_format("%.0f", json_get_number(thread, "tid")));
		json_array_foreach(columns, index, column) {
			const json_t *values = json_object_get(
				thread, json_get_text(column, "formula") ? "metrics" : "events");

			text_table_adopt(
				&table,
				value_text(column,
					   json_object_get(values, json_get_text(column, "name"))));
		}
	}
	print_table(&table);
	if (count == 0)
		puts("\nThis run has no counts by thread.");
	else if ((size_t)count > json_array_size(threads))
		printf("%zu of %lld threads. --limit shows more.\n", json_array_size(threads),
		       (long long)count);
}

void counters_report_print_brief(FILE *stream, const json_t *counted)
{
	AUTO_JSON json_t *columns = thread_columns(counted);
	AUTO(buffer) struct buffer text = {0};

	for (size_t i = 0; i < json_array_size(columns) && i < BRIEF_METRICS; i++) {
		const json_t *item = json_array_get(columns, i);
		AUTO_FREE char *value = value_text(item, json_object_get(item, "value"));

		buffer_format(&text, "%s%s %s", i ? ", " : "", json_get_text(item, "name"), value);
	}
	if (text.size)
		results_print_labelled(
			stream, json_get_bool(counted, "simulated") ? "Simulated" : "Counted",
			buffer_text(&text));
}
