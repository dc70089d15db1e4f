#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/column_cells.h"
#include "cli/commands.h"
#include "cli/counters_report.h"
#include "cli/findings.h"
#include "cli/memory_report.h"
#include "cli/region_report.h"
#include "cli/repeats.h"
#include "cli/results.h"
#include "cli/system_report.h"
#include "cli/table.h"
#include "cli/triage.h"
#include "cli/wait_report.h"
#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/formats/report_csv.h"
#include "core/metrics/counts.h"
#include "core/profile/facts.h"
#include "core/profile/wait_index.h"
#include "core/query/system/system.h"
#include "core/query/units.h"

#define VISIBLE_STEAL_SHARE 0.01

/* Fewer than usual, since a report of waits has five such tables. */
#define WAIT_TABLE_ROWS 10

/* What tells how the summary's metric was sampled: its own event's figures, or the run's. */
static const json_t *sampled_event(const json_t *summary)
{
	const char *name = json_get_text(json_object_get(summary, "metric"), "name");
	const json_t *event;
	size_t index;

	json_array_foreach(json_object_get(json_object_get(summary, "quality"), "events"), index,
			   event) {
		if (text_equals(json_get_text(event, "name"), name))
			return event;
	}
	return NULL;
}

static void print_sampling(const json_t *summary)
{
	const json_t *recording = json_object_get(summary, "recording");
	const json_t *named = sampled_event(summary);
	const char *event =
		named ? json_get_text(named, "name") : json_get_text(recording, "event");
	const char *range = json_get_text(named ? named : recording, "range");
	const char *call_stack = json_get_text(recording, "call_stack");
	double frequency_hz = json_get_number(recording, "frequency_hz");
	AUTO(buffer) struct buffer text = {0};

	buffer_format(&text, "%" PRId64, json_get_integer(summary, "samples"));
	if (event)
		buffer_format(&text, " of %s", event);
	if (json_get_bool(named, "takes_each"))
		buffer_format(&text, ", for %.0f of %.0f counted",
			      json_get_number(named, "sampled"), json_get_number(named, "counted"));
	else if (frequency_hz > 0)
		buffer_format(&text, " at %g Hz", frequency_hz);
	if (range)
		buffer_format(&text, ", range %s", range);
	if (call_stack)
		buffer_format(&text, ", call stacks %s", call_stack);
	results_print_field("Samples", "%s", buffer_text(&text));
}

/* Rounded down, so that only a whole reads as 100%. */
static void add_share(struct buffer *text, const json_t *share, const char *what)
{
	if (json_is_number(share))
		buffer_format(text, ", %g%% %s", floor(1000 * json_number_value(share)) / 10, what);
}

static void print_quality(const json_t *quality)
{
	double accounted_ns = json_get_number(quality, "accounted_ns");
	double sampled_ns = json_get_number(quality, "sampled_ns");
	double steal_share = json_get_number(quality, "steal_share");
	AUTO(buffer) struct buffer text = {0};

	add_share(&text, json_object_get(quality, "complete_stacks"), "complete stacks");
	add_share(&text, json_object_get(quality, "named_samples"), "named");
	if (json_is_number(json_object_get(quality, "lost_samples")))
		buffer_format(&text, ", %.0f lost", json_get_number(quality, "lost_samples"));
	if (json_get_number(quality, "throttles") > 0)
		buffer_format(&text, ", throttled %.0f times",
			      json_get_number(quality, "throttles"));
	if (accounted_ns > 0 && sampled_ns > 0)
		buffer_format(&text, ", %.0f%% of CPU time sampled",
			      100 * sampled_ns / accounted_ns);
	if (steal_share >= VISIBLE_STEAL_SHARE)
		buffer_format(&text, ", %.0f%% steal", 100 * steal_share);
	if (text.size)
		results_print_field("Quality", "%s", buffer_text(&text) + strlen(", "));
}

/* NULL unless samples are left out. */
static char *selected_part(const json_t *summary)
{
	const char *name = json_get_text(json_object_get(summary, "metric"), "name");
	const json_t *idle = json_object_get(summary, "idle");
	double left_out = json_get_bool(idle, "included") ? 0 : json_get_number(idle, "total");
	size_t index = 0;
	json_t *metric = NULL;

	json_array_foreach(json_object_get(summary, "metrics"), index, metric) {
		/* A range of time cuts waits, and idle ones are not left out by a selection. */
		bool is_whole = json_is_object(idle)
					? json_get_number(summary, "total") + left_out ==
						  json_get_number(metric, "total")
					: json_get_integer(metric, "samples") ==
						  json_get_integer(summary, "samples");

		if (text_equals(json_get_text(metric, "name"), name) && !is_whole)
			return text_format(" selected, %.1f%% of the run",
					   100 * json_get_number(summary, "total") /
						   json_get_number(metric, "total"));
	}
	return NULL;
}

static void print_run(const json_t *summary, bool is_selection)
{
	const char *target = json_get_text(json_object_get(summary, "run"), "target");
	const char *kind = json_get_text(json_object_get(summary, "recording"), "target");
	const char *simulator = json_get_text(json_object_get(summary, "recording"), "simulator");
	const char *format = facts_imported_format(summary);
	AUTO_FREE char *times = results_times(summary);

	if (target)
		results_print_field(!kind || text_equals(kind, "launch") ? "Command" : "Target",
				    "%s", target);
	if (format)
		results_print_field("Imported", "from %s", format);
	else
		results_print_field("Ending", "%s",
				    json_get_text(json_object_get(summary, "execution"), "text"));
	repeats_print_header(summary, is_selection);
	if (simulator)
		results_print_field("Simulator", "%s", simulator);
	else if (!format)
		results_print_field("Time", "%s", times);
}

static void print_header(const json_t *summary)
{
	const json_t *metric = json_object_get(summary, "metric");
	const char *source = json_get_text(metric, "source");
	AUTO_FREE char *total = results_value(summary, "total", json_get_text(metric, "unit"));
	AUTO_FREE char *part = selected_part(summary);
	AUTO_FREE char *idle = wait_report_idle_text(summary);

	print_run(summary, part != NULL);
	if (!json_is_object(json_object_get(summary, "idle")) &&
	    !text_equals(source, "simulated") && !facts_are_summed(summary))
		print_sampling(summary);
	print_quality(json_object_get(summary, "quality"));
	if (json_get_number(summary, "ipc") > 0)
		results_print_field("IPC", "%.2f instructions per cycle",
				    json_get_number(summary, "ipc"));
	if (json_get_text(summary, "region"))
		results_print_field("Region", "\"%s\". The times above are of the whole run",
				    json_get_text(summary, "region"));
	results_print_field("Total", "%s of %s (%s)%s", total, json_get_text(metric, "name"),
			    source, part ? part : "");
	if (idle)
		results_print_field("Idle", "%s", idle);
}

static void add_cost(struct text_table *table, const json_t *row, const char *key,
		     const json_t *report)
{
	const char *unit = json_get_text(json_object_get(report, "metric"), "unit");
	double total = json_get_number(report, "total");
	double value = json_get_number(row, key);

	text_table_adopt(table, units_format(value, unit));
	text_table_adopt(table, total != 0 ? text_format("%.1f%%", 100 * value / total) : NULL);
}

static void add_place_cells(struct text_table *table, const json_t *row)
{
	const char *file = json_get_text(row, "file");
	int64_t line = json_get_integer(row, "line");

	text_table_add(table, json_get_text(row, "module"));
	if (file && line)
		text_table_adopt(table, text_format("%s:%" PRId64, path_base(file), line));
	else
		text_table_add(table, file ? path_base(file) : NULL);
}

static void add_module_cells(struct text_table *table, const json_t *row)
{
	text_table_add(table, json_get_text(row, "module"));
}

static void add_number(struct text_table *table, const json_t *row, const char *key)
{
	bool is_known = json_is_integer(json_object_get(row, key));

	text_table_adopt(table,
			 is_known ? text_format("%" PRId64, json_get_integer(row, key)) : NULL);
}

static void add_process_cells(struct text_table *table, const json_t *row)
{
	const char *name = json_get_text(row, "process");

	text_table_add(table, name ? name : "[unknown]");
	add_number(table, row, "pid");
}

static void add_thread_cells(struct text_table *table, const json_t *row)
{
	const char *name = json_get_text(row, "thread");

	text_table_add(table, name ? name : "[unknown]");
	add_number(table, row, "pid");
	add_number(table, row, "tid");
}

static void add_file_cells(struct text_table *table, const json_t *row)
{
	const char *file = json_get_text(row, "file");

	text_table_adopt(table,
			 file ? text_copy(file)
			      : text_format("[no source: %s]", json_get_text(row, "module")));
}

static void add_cpu_cells(struct text_table *table, const json_t *row)
{
	add_number(table, row, "cpu");
}

static void add_label_cells(struct text_table *table, const json_t *row)
{
	static const char *const keys[] = {REASON_LABEL, SYSCALL_LABEL, LOCK_LABEL};
	const char *value = NULL;

	for (size_t i = 0; i < ARRAY_LENGTH(keys) && !value; i++)
		value = json_get_text(row, keys[i]);
	text_table_add(table, value ? value : "[none]");
}

/* The columns of a grouping. The first layout serves any grouping that has none of its own. */
static const struct layout {
	const char *by;
	bool has_total;
	bool has_function;
	struct text_column columns[4]; /* ends in a NULL title */
	void (*add_cells)(struct text_table *table, const json_t *row);
} layouts[] = {
	{"function", true, true, {{"Module"}, {"Source"}}, add_place_cells},
	{"module", true, false, {{"Module"}}, add_module_cells},
	{"thread", false, false, {{"Thread"}, {"PID", true}, {"TID", true}}, add_thread_cells},
	{"file", true, false, {{"File"}}, add_file_cells},
	{"process", false, false, {{"Process"}, {"PID", true}}, add_process_cells},
	{"cpu", false, false, {{"CPU", true}}, add_cpu_cells},
	{REASON_LABEL, false, false, {{"Reason"}}, add_label_cells},
	{SYSCALL_LABEL, false, false, {{"System call"}}, add_label_cells},
	{LOCK_LABEL, false, false, {{"Lock"}}, add_label_cells},
};

static void print_rows(const json_t *report, const char *by)
{
	const json_t *rows = json_object_get(report, "rows");
	const struct layout *layout = &layouts[0];
	AUTO_JSON json_t *overloads = results_overloads(report);
	AUTO_JSON json_t *beside = column_cells_beside(report);
	AUTO(text_table) struct text_table table = {0};

	if (json_array_size(rows) == 0)
		return;
	for (size_t i = 0; i < ARRAY_LENGTH(layouts); i++) {
		if (text_equals(by, layouts[i].by))
			layout = &layouts[i];
	}
	text_table_add_column(&table, "Self", true);
	text_table_add_column(&table, "%", true);
	if (layout->has_total) {
		text_table_add_column(&table, "Total", true);
		text_table_add_column(&table, "%", true);
	}
	for (size_t i = 0; i < json_array_size(beside); i++)
		text_table_add_column(&table, json_get_text(json_array_get(beside, i), "name"),
				      true);
	if (layout->has_function)
		text_table_add_column(&table, "Function", false);
	for (const struct text_column *column = layout->columns; column->title; column++)
		text_table_add_column(&table, column->title, column->is_number);

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		add_cost(&table, row, "self", report);
		if (layout->has_total)
			add_cost(&table, row, "total", report);
		for (size_t at = 0; at < json_array_size(beside); at++)
			text_table_adopt(&table, column_cell_text(json_array_get(beside, at), row));
		if (layout->has_function)
			text_table_adopt(
				&table,
				text_format("%s%s", results_function_name(row, overloads),
					    json_get_bool(row, "inlined") ? " (inlined)" : ""));
		layout->add_cells(&table, row);
	}
	putchar('\n');
	text_table_print(&table);
	results_print_row_count(report);
	column_cells_print_legend(report);
}

static struct error *print_more_rows(const struct profile *profile, struct report_request request)
{
	AUTO_JSON json_t *report = NULL;

	request.brief = "true";
	TRY(query_report(profile, &request, &report));
	print_rows(report, request.by);
	return NULL;
}

/* Waits' self costs are all in libraries, so the program's own functions are shown by total. */
static struct error *print_waits(const struct profile *profile, struct report_request request,
				 const json_t *report, bool has_limit)
{
	bool is_wall_time = !text_equals(json_get_text(json_object_get(report, "metric"), "name"),
					 WAIT_TIME_METRIC);
	AUTO_JSON json_t *waits = NULL;

	if (!has_limit)
		request.limit = WAIT_TABLE_ROWS;

	size_t limit = request.limit ? request.limit : SIZE_MAX;

	TRY(query_waits(profile, &(struct waits_request){request.selection, limit}, &waits));
	if (is_wall_time) {
		TRY(print_more_rows(
			profile, (struct report_request){request.selection, .by = REASON_LABEL}));
		TRY(print_more_rows(profile, request));
	} else {
		wait_report_print_reasons(waits);
		wait_report_print_sites(waits);
	}
	request.own = "true";
	request.sort = "-total";
	TRY(print_more_rows(profile, request));
	wait_report_print_details(waits);
	return NULL;
}

static bool shows_waits(const struct report_request *request, const json_t *report)
{
	return json_is_object(json_object_get(report, "idle")) && !request->by && !request->sort &&
	       !request->search && !request->own;
}

/* The verdict and the findings are of the whole run, with all that a region leaves out. */
static void print_conclusions(const json_t *report, const json_t *summary)
{
	if (json_get_text(report, "region"))
		return;
	if (json_is_object(json_object_get(summary, "triage")))
		putchar('\n');
	triage_print(stdout, json_object_get(summary, "triage"), false);
	findings_print(stdout, json_object_get(summary, "findings"), false);
}

static void print_counted_run(const struct report_request *request, const json_t *report,
			      const json_t *summary)
{
	const json_t *counted = json_object_get(report, "counted");

	print_run(summary, request->selection.execution != NULL);
	counters_report_print_header(counted);
	print_conclusions(report, summary);
	if (text_equals(request->by, "thread"))
		counters_report_print_threads(counted);
	else
		counters_report_print(counted);
	region_report_print(report, request->limit);
	if (request->by && !text_equals(request->by, "thread"))
		puts("\nA counters run has no samples to group. For functions and lines, record a "
		     "hotspot run with --event NAME.");
	results_print_problems(results_problems(report), "Warning");
}

/* Counts know no selection of samples, and would push a table that was asked for out of sight. */
static bool shows_counts(const struct report_request *request, const json_t *summary)
{
	AUTO_FREE char *part = selected_part(summary);

	return !part && !request->selection.metric && !request->by && !request->sort &&
	       !request->search && !request->own;
}

static struct error *print_report(const struct profile *profile,
				  const struct report_request *request, bool is_json,
				  bool has_limit)
{
	AUTO_JSON json_t *report = NULL;
	AUTO_JSON json_t *summary = NULL;

	TRY(query_report(profile, request, &report));
	if (is_json) {
		results_print_json(report);
		return NULL;
	}
	TRY(query_summary(profile, &(struct summary_request){request->selection}, &summary));
	if (json_object_get(report, "system")) {
		system_report_print(report, summary);
		results_print_problems(results_problems(report), "Warning");
		return NULL;
	}
	if (profile_is_counted(profile)) {
		print_counted_run(request, report, summary);
		return NULL;
	}
	print_header(summary);
	print_conclusions(report, summary);
	if (json_object_get(report, "counted") && shows_counts(request, summary))
		counters_report_print(json_object_get(report, "counted"));
	region_report_print(report, request->limit);
	if (!request->by)
		memory_report_print(json_object_get(report, "memory"));
	if (shows_waits(request, report))
		TRY(print_waits(profile, *request, report, has_limit));
	else
		print_rows(report, request->by);
	results_print_problems(results_problems(report), "Warning");
	return NULL;
}

static struct error *print_csv(const struct profile *profile, struct report_request request)
{
	AUTO_JSON json_t *report = NULL;
	AUTO(buffer) struct buffer text = {0};

	request.brief = "true";
	TRY(system_refuse(profile));
	TRY(query_report(profile, &request, &report));
	report_csv_write(report, &text);
	fwrite(text.bytes, 1, text.size, stdout);
	return NULL;
}

static struct error *run_report(int argc, char **argv, int *status)
{
	struct report_request request = {0};
	const char *json = NULL;
	const char *csv = NULL;
	const char *limit = NULL;
	const struct flag flags[] = {
		{"by", 0, "GROUPING",
		 "function (the default), line, file, module, thread, process or cpu; for waits "
		 "also reason, syscall or lock.",
		 &request.by},
		{"sort", 0, "ORDER",
		 "self, total, samples, name, module, file, or a column such as ipc; falling with "
		 "- "
		 "before it. -self by default.",
		 &request.sort},
		column_cells_flag(&request.columns),
		{"search", 0, "TEXT", "Only rows with each of these words in a name or a file.",
		 &request.search},
		{"own", 0, NULL, "Only the program's own functions, without libraries'.",
		 &request.own},
		results_limit_flag(&limit),
		results_json_flag(&json),
		{"csv", 0, NULL, "Print the rows as CSV, for a spreadsheet.", &csv},
		{0},
	};
	const struct selection_flags selecting = results_selection_flags(&request.selection);
	const struct usage usage = {
		.synopsis = "report [OPTIONS] FILE",
		.description =
			"Shows where a run spent its time. Self is the cost of a function's "
			"own code;\ntotal adds everything that it calls.\n\n"
			"Of a system run it shows the machine's figures and its processes, "
			"or with\n--by thread its threads. They sort by a member of their "
			"JSON, such as -read_bytes.\n\n"
			"Of a counters run it shows the metrics and their events, or with --by "
			"thread\nthose of each thread.",
		.examples = "  perfboard report app.perfboard\n"
			    "  perfboard report --by line --limit 10 app.perfboard\n"
			    "  perfboard report --focus parse --from 2 --to 3.5 app.perfboard\n"
			    "  perfboard report --where reason=lock waits.perfboard",
		.flags = flags,
		.more_flags = selecting.flags,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO(profile) struct profile *profile = NULL;

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count != 1)
		return usage_error(&usage, "Give one run file");
	if (json && csv)
		return usage_error(&usage, "Choose --json or --csv");
	TRY(results_parse_limit(&usage, limit, json || csv, &request.limit));
	TRY(results_load(operands.items[0], &profile));
	if (csv)
		return print_csv(profile, request);
	if (!json && !request.columns)
		request.columns = "auto";
	return print_report(profile, &request, json != NULL, limit != NULL);
}

const struct command report_command = {"report", "Show where a run spent its time", run_report};
