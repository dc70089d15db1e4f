#include "cli/system_report.h"

#include <stdio.h>

#include "cli/findings.h"
#include "cli/results.h"
#include "core/base/buffer.h"
#include "core/base/words.h"
#include "core/query/figures.h"
#include "core/query/system/figure_types.h"
#include "core/query/units.h"
#include "store/run_file.h"

enum {
	DEVICE_COLUMNS = 8
};

/* A number of a row, under a short title. */
struct number_column {
	const char *title;
	const char *name;
	const char *unit;
};

/* Devices are ranked by the first. */
static const struct number_column device_columns[RESOURCE_COUNT][DEVICE_COLUMNS] = {
	[RESOURCE_CPU] = {{"Busy", "busy"},
			  {"User", "user"},
			  {"System", "system"},
			  {"Interrupts", "interrupt"},
			  {"I/O wait", "iowait"},
			  {"Steal", "steal"}},
	[RESOURCE_DISK] = {{"Busy", "busy"},
			   {"Reads", "reads"},
			   {"Writes", "writes"},
			   {"Read", "read-bytes"},
			   {"Written", "write-bytes"},
			   {"A read", "read-wait"},
			   {"A write", "write-wait"},
			   {"Queue", "queue"}},
	[RESOURCE_NETWORK] = {{"Received", "received-bytes"},
			      {"Sent", "sent-bytes"},
			      {"Packets in", "received-packets"},
			      {"Packets out", "sent-packets"},
			      {"Dropped", "drops"},
			      {"Errors", "errors"}},
};

static const struct number_column process_columns[] = {
	{"CPU", "cpu_share", "share"},
	{"System", "system_share", "share"},
	{"Runnable", "runnable_share", "share"},
	{"Memory", "resident_bytes", "bytes"},
	{"Read", "read_bytes_per_s", "bytes/s"},
	{"Written", "write_bytes_per_s", "bytes/s"},
	{"Switches", "voluntary_switches_per_s", "count/s"},
};

static void add_value(struct text_table *table, const json_t *object, const char *key,
		      const char *unit)
{
	const json_t *value = json_object_get(object, key);

	text_table_adopt(table, json_is_number(value) ? units_format(json_number_value(value), unit)
						      : text_copy("-"));
}

static void print_table(const struct text_table *table)
{
	putchar('\n');
	text_table_print(table);
}

static char *figure_remark(const json_t *figure)
{
	const char *source = json_get_text(figure, "source");
	const char *note = json_get_text(figure, "note");
	const char *like = json_get_text(figure, "like");
	const char *device = json_get_text(figure, "device");

	if (!text_equals(source, "measured"))
		return text_format("%s%s%s", source, note ? ": " : "", note ? note : "");
	return device ? text_format("%s, of %s", like ? like : "", device) : text_copy(like);
}

static void print_figures(const json_t *resource)
{
	AUTO(text_table) struct text_table table = {0};
	const char *aspect = NULL;
	const char *name;
	json_t *figure;

	text_table_add_column(&table, json_get_text(resource, "label"), false);
	text_table_add_column(&table, "", false);
	text_table_add_column(&table, "Mean", true);
	text_table_add_column(&table, "Peak", true);
	text_table_add_column(&table, "As in", false);
	json_object_foreach(json_object_get(resource, "figures"), name, figure) {
		const char *own_aspect = json_get_text(figure, "aspect");

		text_table_add(&table, text_equals(own_aspect, aspect) ? NULL : own_aspect);
		text_table_add(&table, json_get_text(figure, "label"));
		add_value(&table, figure, "mean", json_get_text(figure, "unit"));
		add_value(&table, figure, "peak", json_get_text(figure, "unit"));
		text_table_adopt(&table, figure_remark(figure));
		aspect = own_aspect;
	}
	print_table(&table);
}

struct ranked_device {
	const json_t *json;
	double activity;
	size_t place;
};

static int compare_activity(const void *left, const void *right)
{
	const struct ranked_device *first = left;
	const struct ranked_device *second = right;
	int order = COMPARE(second->activity, first->activity);

	return order ? order : COMPARE(first->place, second->place);
}

static void print_devices(const json_t *devices, enum resource resource)
{
	static const char *const titles[RESOURCE_COUNT] = {"CPU", NULL, "Disk", "Interface"};
	const struct number_column *columns = device_columns[resource];
	AUTO_VECTOR VECTOR(struct ranked_device) ranked = {0};
	AUTO(text_table) struct text_table table = {0};

	for (size_t i = 0; i < json_array_size(devices); i++) {
		struct ranked_device device = {json_array_get(devices, i), 0, i};
		const json_t *activity = json_object_get(device.json, "activity");

		for (size_t bucket = 0; bucket < json_array_size(activity); bucket++)
			device.activity += json_number_value(json_array_get(activity, bucket));
		VECTOR_PUSH(&ranked, device);
	}
	if (ranked.count < 2)
		return;
	if (ranked.count > SYSTEM_DEVICE_ROWS)
		VECTOR_SORT(&ranked, compare_activity);
	text_table_add_column(&table, titles[resource], false);
	for (size_t i = 0; i < DEVICE_COLUMNS && columns[i].title; i++)
		text_table_add_column(&table, columns[i].title, true);
	for (size_t row = 0; row < ranked.count && row < SYSTEM_DEVICE_ROWS; row++) {
		const json_t *device = ranked.items[row].json;

		text_table_adopt(
			&table,
			text_format("%s%s", json_get_text(device, "name"),
				    json_get_bool(device, "in_total") ? "" : " (not in total)"));
		for (size_t i = 0; i < DEVICE_COLUMNS && columns[i].title; i++)
			add_value(&table,
				  json_object_get(json_object_get(device, "figures"),
						  columns[i].name),
				  "mean", figure_type_find(resource, columns[i].name)->unit);
	}
	print_table(&table);
	if (ranked.count > SYSTEM_DEVICE_ROWS)
		printf("The busiest %d of %zu; --json has all.\n", SYSTEM_DEVICE_ROWS,
		       ranked.count);
}

static char *process_title(const json_t *row, bool is_repeated)
{
	const char *name = json_get_text(row, "name");
	const char *process = json_get_text(row, "process");
	AUTO(buffer) struct buffer title = {0};

	buffer_append_text(&title, name);
	if (!text_equals(name, process))
		buffer_format(&title, ", in %s", process);
	if (json_get_bool(row, "ended"))
		buffer_append_text(&title, " (ended)");
	if (is_repeated)
		buffer_format(&title, " (execution %.0f)", json_get_number(row, "execution"));
	return buffer_take(&title);
}

static void print_processes(const json_t *processes, bool is_repeated)
{
	bool is_of_threads = text_equals(json_get_text(processes, "by"), "thread");
	AUTO(text_table) struct text_table table = {0};
	const json_t *row;
	size_t index;

	for (size_t i = 0; i < ARRAY_LENGTH(process_columns); i++)
		text_table_add_column(&table, process_columns[i].title, true);
	text_table_add_column(&table, "PID", true);
	text_table_add_column(&table, is_of_threads ? "TID" : "Threads", true);
	text_table_add_column(&table, "Account", false);
	text_table_add_column(&table, is_of_threads ? "Thread" : "Process", false);
	json_array_foreach(json_object_get(processes, "rows"), index, row) {
		for (size_t i = 0; i < ARRAY_LENGTH(process_columns); i++)
			add_value(&table, row, process_columns[i].name, process_columns[i].unit);
		text_table_adopt(&table, text_format("%.0f", json_get_number(row, "pid")));
		text_table_adopt(
			&table,
			text_format("%.0f",
				    json_get_number(row, is_of_threads ? "tid" : "threads")));
		text_table_add(&table, json_get_text(row, "account"));
		text_table_adopt(&table, process_title(row, is_repeated));
	}
	if (index == 0) {
		printf("\nNo %s is listed.\n", is_of_threads ? "thread" : "process");
		return;
	}
	print_table(&table);
	results_print_row_count(processes);
}

static void print_unattributed(const json_t *counters)
{
	const json_t *counter = figures_find(counters, "unattributed-cpu-time");
	AUTO_FREE char *time = results_value(counter, "value", "ns");

	if (json_get_number(counter, "value") > 0)
		printf("About %s of CPU time went to interrupts, or to processes that were brief "
		       "or "
		       "hidden.\n",
		       time);
}

void system_report_print(const json_t *report, const json_t *summary)
{
	const json_t *system = json_object_get(report, "system");
	const json_t *execution = json_object_get(summary, "execution");
	const char *host = json_get_text(json_object_get(summary, "machine"), "hostname");
	const char *target = json_get_text(json_object_get(summary, "run"), "target");
	AUTO_FREE char *duration = results_value(system, "duration_ns", "ns");
	AUTO_FREE char *bucket = results_value(system, "bucket_ns", "ns");

	results_print_field("Host", "%s", host ? host : "unknown");
	if (target)
		results_print_field("Target", "%s", target);
	results_print_field("Ending", "%s", json_get_text(execution, "text"));
	if (json_get_number(system, "duration_ns") > json_get_number(system, "bucket_ns"))
		results_print_field("Time", "%s; peaks are over %s", duration, bucket);
	else
		results_print_field("Time", "%s", duration);
	findings_print(stdout, json_object_get(report, "findings"), false);
	system_configuration_print(json_object_get(system, "configuration_tables"));
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		const json_t *json = json_object_get(system, resource_types[resource].name);

		print_figures(json);
		print_devices(json_object_get(json, "devices"), resource);
	}
	print_processes(json_object_get(system, "processes"),
			!json_is_null(json_object_get(report, "repeats")));
	print_unattributed(json_object_get(report, "counters"));
}

struct error *system_report_print_outcome(const char *path)
{
	AUTO(profile) struct profile *profile = NULL;
	AUTO_JSON json_t *summary = NULL;
	AUTO_FREE char *quoted = words_quote(path);
	AUTO_FREE char *printable = text_printable(quoted);

	TRY(run_file_load(path, &profile));
	TRY(query_summary(profile, &(struct summary_request){0}, &summary));

	AUTO_FREE char *elapsed =
		results_value(json_object_get(summary, "execution"), "elapsed_ns", "ns");

	fprintf(stderr, "Watched the machine for %s. For the results: perfboard report %s\n",
		elapsed, printable);
	findings_print(stderr, json_object_get(summary, "findings"), true);
	results_print_problems(results_problems(summary), "Warning");
	return NULL;
}
