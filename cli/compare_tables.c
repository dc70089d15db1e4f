#include "cli/compare_tables.h"

#include <math.h>
#include <string.h>

#include "cli/results.h"
#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/metrics/metric_set.h"
#include "core/query/units.h"

/* Stands in place of a unit for values from 0 to 1. */
#define SHARE_UNIT "%"

#define DEEPEST_INDENT 10

static double number_or_nan(const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? json_number_value(value) : NAN;
}

/* NULL for NAN. */
static char *value_text(const char *prefix, double value, const char *unit)
{
	if (isnan(value))
		return NULL;

	AUTO_FREE char *text = text_equals(unit, SHARE_UNIT) ? units_format_share(value)
							     : units_format(value, unit);

	return text_format("%s%s", prefix, text);
}

static char *ratio_text(double baseline, double change)
{
	double share = change / baseline;

	if (!(baseline > 0) || isnan(change) || change == 0)
		return NULL;
	return text_format("%+.*f%%", fabs(share) < 0.0995 ? 1 : 0, 100 * share);
}

static void add_value_columns(struct text_table *table, const char *noise_title)
{
	const char *const titles[] = {"Baseline", "Candidate", "Change", noise_title, "%"};

	for (size_t i = 0; i < ARRAY_LENGTH(titles); i++)
		text_table_add_column(table, titles[i], true);
	text_table_add_column(table, "", false);
}

/* What stands out about a row, in a word. */
static const char *remark_of(const json_t *row)
{
	const char *status = json_get_text(row, "status");

	if (status && !text_equals(status, "both") && !text_equals(status, "rare"))
		return status;
	if (!json_get_bool(row, "significant"))
		return NULL;
	return json_get_number(row, "candidate") > json_get_number(row, "baseline") ? "more"
										    : "less";
}

static void add_values(struct text_table *table, const json_t *row, const char *baseline_unit,
		       const char *candidate_unit)
{
	double baseline = number_or_nan(row, "baseline");
	double candidate = number_or_nan(row, "candidate");
	bool has_change = text_equals(baseline_unit, candidate_unit) &&
			  !text_equals(json_get_text(row, "status"), "unmatched");
	double change = has_change ? candidate - baseline : NAN;

	text_table_adopt(table, value_text("", baseline, baseline_unit));
	text_table_adopt(table, value_text("", candidate, candidate_unit));
	text_table_adopt(table, value_text(change > 0 ? "+" : "", change, baseline_unit));
	text_table_adopt(table, value_text("±", number_or_nan(row, "noise"), baseline_unit));
	text_table_adopt(table, ratio_text(baseline, change));
	text_table_add(table, remark_of(row));
}

struct text_table compare_table_differences(const json_t *comparison)
{
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	text_table_add_column(&table, "Differs in", false);
	text_table_add_column(&table, "Baseline", false);
	text_table_add_column(&table, "Candidate", false);
	json_array_foreach(json_object_get(comparison, "differences"), index, row) {
		const char *baseline = json_get_text(row, "baseline");
		const char *candidate = json_get_text(row, "candidate");

		text_table_add(&table, json_get_text(row, "label"));
		text_table_add(&table, baseline ? baseline : "-");
		text_table_add(&table, candidate ? candidate : "-");
	}
	return table;
}

/* The one of three titles that fits a scale: per execution, per second or per unit of work. */
static const char *title_for(const char *scale, const char *const titles[3])
{
	if (text_equals(scale, "second"))
		return titles[1];
	return text_equals(scale, "work") ? titles[2] : titles[0];
}

static bool is_repeated(const json_t *comparison)
{
	const json_t *executions = json_object_get(comparison, "executions");

	return json_get_integer(executions, "baseline") > 1 ||
	       json_get_integer(executions, "candidate") > 1;
}

struct text_table compare_table_counters(const json_t *comparison)
{
	static const char *const titles[] = {"Counter", "Counter (per second)",
					     "Counter (per unit of work)"};
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	add_value_columns(&table, is_repeated(comparison) ? "Noise" : "Assumed noise");
	text_table_add_column(&table, title_for(json_get_text(comparison, "counter_scale"), titles),
			      false);
	json_array_foreach(json_object_get(comparison, "counters"), index, row) {
		const char *unit = json_get_text(row, "unit");
		const char *source = json_get_text(row, "source");
		const char *name = json_get_text(row, "name");

		if (isnan(number_or_nan(row, "baseline")) && isnan(number_or_nan(row, "candidate")))
			continue;
		if (number_or_nan(row, "baseline") == 0 && number_or_nan(row, "candidate") == 0 &&
		    !text_equals(unit, "ns"))
			continue;
		add_values(&table, row, unit, unit);
		if (text_equals(source, "measured") || text_equals(source, "unavailable"))
			text_table_add(&table, name);
		else
			text_table_adopt(&table, text_format("%s (%s)", name, source));
	}
	return table;
}

static void add_metric_value(struct text_table *table, const char *prefix, double value,
			     const char *unit)
{
	AUTO_FREE char *text = isnan(value) ? NULL : derived_metric_format(value, unit);

	text_table_adopt(table, text ? text_format("%s%s", prefix, text) : NULL);
}

static const char *metric_remark(const json_t *row)
{
	const char *better = json_get_text(row, "better");
	bool is_lower = json_get_number(row, "candidate") < json_get_number(row, "baseline");

	if (!better || !json_get_bool(row, "significant"))
		return remark_of(row);
	return is_lower == text_equals(better, "lower") ? "better" : "worse";
}

struct text_table compare_table_metrics(const json_t *comparison)
{
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	add_value_columns(&table, is_repeated(comparison) ? "Noise" : "Assumed noise");
	text_table_add_column(&table, "Metric", false);
	json_array_foreach(json_object_get(comparison, "counter_metrics"), index, row) {
		const char *unit = json_get_text(row, "unit");
		const char *source = json_get_text(row, "source");
		/* A unit of several words is said once, after the name. */
		bool is_wordy = strchr(unit, ' ') != NULL;
		const char *shown = is_wordy ? "ratio" : unit;
		double baseline = number_or_nan(row, "baseline");
		double change = number_or_nan(row, "candidate") - baseline;
		AUTO(buffer) struct buffer name = {0};

		if (isnan(change))
			continue;
		add_metric_value(&table, "", baseline, shown);
		add_metric_value(&table, "", number_or_nan(row, "candidate"), shown);
		add_metric_value(&table, change > 0 ? "+" : "", change, shown);
		add_metric_value(&table, "±", number_or_nan(row, "noise"), shown);
		text_table_adopt(&table, ratio_text(baseline, change));
		text_table_add(&table, metric_remark(row));
		buffer_append_text(&name, json_get_text(row, "label"));
		if (is_wordy)
			buffer_format(&name, " %s", unit);
		if (!text_equals(source, "measured"))
			buffer_format(&name, " (%s)", source);
		text_table_add(&table, buffer_text(&name));
	}
	return table;
}

static const char *row_unit(const json_t *comparison, const char *side)
{
	if (text_equals(json_get_text(comparison, "scale"), "share"))
		return SHARE_UNIT;
	return json_get_text(json_object_get(json_object_get(comparison, side), "metric"), "unit");
}

/* For each file name among the rows, its one path, or null if it has several. */
static json_t *paths_by_name(const json_t *comparison)
{
	json_t *paths = json_object();
	const json_t *row;
	size_t index;

	json_array_foreach(json_object_get(comparison, "rows"), index, row) {
		const char *file = json_get_text(row, "file");
		const json_t *known = file ? json_object_get(paths, path_base(file)) : NULL;

		if (file)
			json_set_text(paths, path_base(file),
				      !known || text_equals(json_string_value(known), file) ? file
											    : NULL);
	}
	return paths;
}

/* A file's name, with its folder if that tells two apart. */
static const char *short_path(const char *file, const json_t *paths)
{
	const char *name = path_base(file);

	if (name == file || json_get_text(paths, name))
		return name;

	const char *slash = memrchr(file, '/', (size_t)(name - 1 - file));

	return slash ? slash + 1 : file;
}

struct text_table compare_table_functions(const json_t *comparison)
{
	static const char *const titles[] = {"Function (self)", "Function (self, per second)",
					     "Function (self, per unit of work)"};
	AUTO_JSON json_t *overloads = results_overloads(comparison);
	AUTO_JSON json_t *paths = paths_by_name(comparison);
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	add_value_columns(&table, "Noise");
	text_table_add_column(&table, title_for(json_get_text(comparison, "scale"), titles), false);
	text_table_add_column(&table, "Module", false);
	text_table_add_column(&table, "Source", false);
	json_array_foreach(json_object_get(comparison, "rows"), index, row) {
		const char *file = json_get_text(row, "file");

		add_values(&table, row, row_unit(comparison, "baseline"),
			   row_unit(comparison, "candidate"));
		text_table_add(&table, results_function_name(row, overloads));
		text_table_add(&table, json_get_text(row, "module"));
		text_table_add(&table, file ? short_path(file, paths) : NULL);
	}
	return table;
}

struct text_table compare_table_reasons(const json_t *comparison)
{
	static const char *const titles[] = {"Reason", "Reason (per second)",
					     "Reason (per unit of work)"};
	const char *unit = row_unit(comparison, "baseline");
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	add_value_columns(&table, is_repeated(comparison) ? "Noise" : "Assumed noise");
	text_table_add_column(&table, title_for(json_get_text(comparison, "scale"), titles), false);
	json_array_foreach(json_object_get(comparison, "wait_reasons"), index, row) {
		add_values(&table, row, unit, unit);
		text_table_add(&table, json_get_text(row, "reason"));
	}
	return table;
}

static char *region_title(const json_t *row)
{
	const json_t *before = json_object_get(row, "baseline_details");
	const json_t *after = json_object_get(row, "candidate_details");
	bool is_summed = json_get_integer(before, "thread_count") > 1 ||
			 json_get_integer(after, "thread_count") > 1;
	bool is_cut =
		json_get_number(before, "cut_calls") + json_get_number(after, "cut_calls") > 0;

	return text_format("%*s%s%s%s%s",
			   2 * (int)fmin(json_get_number(row, "depth"), DEEPEST_INDENT), "",
			   json_get_text(row, "name"), is_summed ? " (sum of threads)" : "",
			   is_cut ? " (unfinished)" : "",
			   json_get_bool(row, "estimated") ? " (estimated)" : "");
}

struct text_table compare_table_regions(const json_t *comparison)
{
	static const char *const titles[] = {"Region (wall time)", "Region (wall time, per second)",
					     "Region (wall time, per unit of work)"};
	const char *scale = json_get_text(json_object_get(comparison, "measure"), "scale");
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	add_value_columns(&table, is_repeated(comparison) ? "Noise" : "Assumed noise");
	text_table_add_column(&table, title_for(scale, titles), false);
	json_array_foreach(json_object_get(comparison, "regions"), index, row) {
		add_values(&table, row, "ns", "ns");
		text_table_adopt(&table, region_title(row));
	}
	return table;
}

struct text_table compare_table_own_functions(const json_t *comparison)
{
	static const char *const titles[] = {"Own function (total)",
					     "Own function (total, per second)",
					     "Own function (total, per unit of work)"};
	const char *unit = row_unit(comparison, "baseline");
	struct text_table table = {0};
	json_t *row;
	size_t index;

	add_value_columns(&table, is_repeated(comparison) ? "Noise" : "Assumed noise");
	text_table_add_column(&table, title_for(json_get_text(comparison, "scale"), titles), false);
	text_table_add_column(&table, "Source", false);
	json_array_foreach(json_object_get(comparison, OWN_ROWS_KEY), index, row) {
		const char *file = json_get_text(row, "file");
		AUTO_JSON json_t *totals = json_pack(
			"{sO sO sO sO sO}", "baseline", json_object_get(row, "baseline_total"),
			"candidate", json_object_get(row, "candidate_total"), "noise",
			json_object_get(row, "total_noise"), "significant",
			json_object_get(row, "total_significant"), "status",
			json_object_get(row, "status"));

		add_values(&table, totals, unit, unit);
		text_table_add(&table, json_get_text(row, "function"));
		text_table_add(&table, file ? path_base(file) : json_get_text(row, "module"));
	}
	return table;
}

char *compare_idle_text(const json_t *comparison)
{
	const json_t *idle = json_object_get(comparison, "idle");
	const char *unit = row_unit(comparison, "baseline");
	double baseline = json_get_number(idle, "baseline");
	double candidate = json_get_number(idle, "candidate");
	AUTO_FREE char *before = value_text("", baseline, unit);
	AUTO_FREE char *after = value_text("", candidate, unit);

	if (json_get_bool(idle, "included") || (baseline == 0 && candidate == 0))
		return NULL;
	return text_format("Waiting for work or for other threads is left out: %s against %s. "
			   "--idle counts it.",
			   after, before);
}

char *compare_run_size(const json_t *comparison, const char *side)
{
	long long executions = json_get_integer(json_object_get(comparison, "executions"), side);
	long long samples = json_get_integer(json_object_get(comparison, side), "samples");

	const json_t *summary = json_object_get(comparison, side);
	const json_t *task = json_object_get(summary, "task");
	bool is_simulated = json_get_bool(task, "simulate");

	if (text_equals(json_get_text(task, "analysis"), "system")) {
		AUTO_FREE char *elapsed =
			results_value(json_object_get(summary, "execution"), "elapsed_ns", "ns");

		return text_format("a system run of %s", elapsed);
	}
	if (is_simulated || text_equals(json_get_text(task, "analysis"), "counters"))
		return text_format("%lld execution%s, %s", executions, executions == 1 ? "" : "s",
				   is_simulated ? "simulated" : "counted");
	return text_format("%lld execution%s, %lld sample%s", executions,
			   executions == 1 ? "" : "s", samples, samples == 1 ? "" : "s");
}

char *compare_counts_text(const json_t *comparison)
{
	static const char *const classes[][2] = {
		{"significant", "changed beyond noise"}, {"new", "new"}, {"vanished", "vanished"}};
	bool is_comparable = json_array_size(json_object_get(comparison, "reasons")) == 0;
	AUTO(buffer) struct buffer text = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(classes); i++) {
		long long count =
			json_get_integer(json_object_get(comparison, "counts"), classes[i][0]);

		if (count)
			buffer_format(&text, "%s%lld %s", text.size ? ", " : "", count,
				      classes[i][1]);
	}
	return text.size && is_comparable ? buffer_take(&text) : NULL;
}
