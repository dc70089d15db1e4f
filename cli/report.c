#include <stdio.h>
#include <string.h>

#include "cli/column_cells.h"
#include "cli/commands.h"
#include "cli/counters_report.h"
#include "cli/findings.h"
#include "cli/memory_report.h"
#include "cli/region_report.h"
#include "cli/repeats.h"
#include "cli/report_header.h"
#include "cli/report_rows.h"
#include "cli/results.h"
#include "cli/system_report.h"
#include "cli/triage.h"
#include "cli/wait_report.h"
#include "core/base/buffer.h"
#include "core/formats/report_csv.h"
#include "core/metrics/counts.h"
#include "core/profile/facts.h"
#include "core/profile/wait_index.h"
#include "core/query/system/system.h"

/* Fewer than usual, since a report of waits has five such tables. */
#define WAIT_TABLE_ROWS 10

static struct error *print_more_rows(const struct profile *profile, struct report_request request)
{
	AUTO_JSON json_t *report = NULL;

	request.brief = "true";
	TRY(query_report(profile, &request, &report));
	report_print_rows(report, request.by);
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

	report_print_run(summary, request->selection.execution != NULL);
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
	AUTO_FREE char *part = report_selected_part(summary);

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
	report_print_header(summary);
	print_conclusions(report, summary);
	if (json_object_get(report, "counted") && shows_counts(request, summary))
		counters_report_print(json_object_get(report, "counted"));
	region_report_print(report, request->limit);
	if (!request->by)
		memory_report_print(json_object_get(report, "memory"));
	if (shows_waits(request, report))
		TRY(print_waits(profile, *request, report, has_limit));
	else
		report_print_rows(report, request->by);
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
