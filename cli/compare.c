#include <stdio.h>

#include "cli/commands.h"
#include "cli/results.h"
#include "cli/table.h"
#include "core/base/path.h"
#include "core/base/quantity.h"
#include "core/query/compare.h"
#include "core/query/units.h"

static const char *unit_of(const json_t *comparison, const char *side)
{
	return json_get_text(json_object_get(json_object_get(comparison, side), "metric"), "unit");
}

static void print_run(const char *label, const char *file, const json_t *summary)
{
	const char *target = json_get_text(json_object_get(summary, "run"), "target");
	AUTO_FREE char *times = results_times(summary);

	results_print_field(label, "%s%s%s", file, target ? ": " : "", target ? target : "");
	results_print_field("", "%s; %lld samples", times,
			    (long long)json_get_integer(summary, "samples"));
}

static void print_verdict(const json_t *comparison)
{
	const json_t *reasons = json_object_get(comparison, "reasons");

	results_print_field("Verdict", "%s", json_get_text(comparison, "text"));
	for (size_t i = 0; i < json_array_size(reasons); i++)
		results_print_field("", "%s.", json_string_value(json_array_get(reasons, i)));
}

static void add_change(struct text_table *table, const json_t *row, const char *unit)
{
	double baseline = json_get_number(row, "baseline");
	double change = json_get_number(row, "candidate") - baseline;
	AUTO_FREE char *amount = units_format(change, unit);

	text_table_adopt(table, text_format("%s%s", change > 0 ? "+" : "", amount));
	if (json_is_null(json_object_get(row, "baseline_id")))
		text_table_add(table, "new");
	else if (baseline > 0 && change != 0)
		text_table_adopt(table, text_format("%+.0f%%", 100 * change / baseline));
	else
		text_table_add(table, NULL);
}

static void print_rows(const json_t *comparison)
{
	const json_t *rows = json_object_get(comparison, "rows");
	const char *baseline_unit = unit_of(comparison, "baseline");
	const char *candidate_unit = unit_of(comparison, "candidate");
	bool has_change = text_equals(baseline_unit, candidate_unit);
	AUTO_JSON json_t *overloads = results_overloads(comparison);
	AUTO(text_table) struct text_table table = {0};

	if (json_array_size(rows) == 0)
		return;
	text_table_add_column(&table, "Baseline", true);
	text_table_add_column(&table, "Candidate", true);
	if (has_change) {
		text_table_add_column(&table, "Change", true);
		text_table_add_column(&table, "%", true);
	}
	text_table_add_column(&table, "Function (self)", false);
	text_table_add_column(&table, "Module", false);
	text_table_add_column(&table, "Source", false);

	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);
		const char *file = json_get_text(row, "file");

		text_table_adopt(&table, results_value(row, "baseline", baseline_unit));
		text_table_adopt(&table, results_value(row, "candidate", candidate_unit));
		if (has_change)
			add_change(&table, row, baseline_unit);
		text_table_add(&table, results_function_name(row, overloads));
		text_table_add(&table, json_get_text(row, "module"));
		text_table_add(&table, file ? path_base(file) : NULL);
	}
	putchar('\n');
	text_table_print(&table);
	results_print_row_count(comparison);
}

static void print_comparison(const json_t *comparison, const struct text_list *files)
{
	const json_t *baseline = json_object_get(comparison, "baseline");
	const json_t *candidate = json_object_get(comparison, "candidate");

	print_run("Baseline", files->items[0], baseline);
	print_run("Candidate", files->items[1], candidate);
	print_verdict(comparison);
	print_rows(comparison);
	results_print_problems(baseline, "Warning (baseline)");
	results_print_problems(candidate, "Warning (candidate)");
}

/* A pair that cannot be compared fails, so a build that crashes early never passes as faster. */
static struct error *judge(const json_t *comparison, double allowed_percent, int *status)
{
	const char *verdict = json_get_text(comparison, "verdict");
	const json_t *change = json_object_get(comparison, "change");
	const json_t *reason = json_array_get(json_object_get(comparison, "reasons"), 0);
	/* The change is null only where the baseline cost nothing. */
	bool is_above = json_is_null(change) || 100 * json_number_value(change) > allowed_percent;

	fflush(stdout);
	if (reason)
		return error_create(ERROR_FAILED,
				    "--fail-above needs two whole runs, recorded in the same way.",
				    "%s", json_string_value(reason));
	if (text_equals(verdict, "slower") && is_above) {
		fprintf(stderr,
			"perfboard: The candidate is slower by more than the %g%% allowed.\n",
			allowed_percent);
		*status = EXIT_STATUS_REGRESSION;
	}
	return NULL;
}

static struct error *compare_files(const struct text_list *files,
				   const struct compare_request *request, json_t **out)
{
	AUTO(profile) struct profile *baseline = NULL;
	AUTO(profile) struct profile *candidate = NULL;

	TRY(results_load(files->items[0], &baseline));
	TRY(results_load(files->items[1], &candidate));
	return query_compare(baseline, candidate, request, out);
}

static struct error *run_compare(int argc, char **argv, int *status)
{
	static const struct quantity_unit percent[] = {{"", 1}, {"%", 1}, {0}};
	struct compare_request request = {0};
	const char *json = NULL;
	const char *limit = NULL;
	const char *fail_above = NULL;
	const struct flag flags[] = {
		results_metric_flag(&request.pairing.selection.metric),
		{"fail-above", 0, "PERCENT",
		 "Exit with 3 if the candidate is slower by more than this, and beyond noise; with "
		 "1 if the runs cannot be compared.",
		 &fail_above},
		results_limit_flag(&limit),
		results_json_flag(&json),
		{0},
	};
	const struct usage usage = {
		.synopsis = "compare [OPTIONS] BASELINE CANDIDATE",
		.description =
			"Says whether the second run is faster or slower than the first, and "
			"in which\nfunctions. Costs are absolute, not shares.",
		.examples = "  perfboard compare before.perfboard after.perfboard\n"
			    "  perfboard compare --fail-above 10 main.perfboard branch.perfboard",
		.flags = flags,
	};
	AUTO(text_list) struct text_list files = {0};
	AUTO_JSON json_t *comparison = NULL;
	double allowed_percent = 0;

	TRY(flags_parse(&usage, argc, argv, &files));
	if (files.count != 2)
		return usage_error(&usage, "Give two run files");
	if (fail_above && !quantity_parse(fail_above, percent, &allowed_percent))
		return usage_error(&usage, "--fail-above takes a percentage such as 5, not \"%s\"",
				   fail_above);
	TRY(results_parse_limit(&usage, limit, json != NULL, &request.limit));
	TRY(compare_files(&files, &request, &comparison));
	if (json)
		results_print_json(comparison);
	else
		print_comparison(comparison, &files);
	return fail_above ? judge(comparison, allowed_percent, status) : NULL;
}

const struct command compare_command = {"compare", "Compare two runs", run_compare};
