#include <stdio.h>

#include "cli/compare_output.h"
#include "cli/compare_tables.h"
#include "cli/results.h"
#include "cli/system_report.h"

static void print_run(const json_t *comparison, const char *side, const char *label,
		      const char *file)
{
	const json_t *run = json_object_get(json_object_get(comparison, side), "run");
	const char *target = json_get_text(run, "target");
	AUTO_FREE char *size = compare_run_size(comparison, side);

	results_print_field(label, "%s%s%s (%s)", file, target ? ": " : "", target ? target : "",
			    size);
}

static void print_sentences(const char *label, const json_t *sentences)
{
	for (size_t i = 0; i < json_array_size(sentences); i++)
		results_print_field(label, "%s.", json_string_value(json_array_get(sentences, i)));
}

static void print_findings(const json_t *findings)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);

		results_print_field("Finding", "%s: %s. %s", json_get_text(finding, "title"),
				    json_get_text(finding, "state"),
				    json_get_text(finding, "text"));
	}
}

static void print_table(struct text_table owned)
{
	AUTO(text_table) struct text_table table = owned;

	if (table.cells.count == table.columns.count)
		return;
	putchar('\n');
	text_table_print(&table);
}

static bool has_item(const json_t *array, const json_t *item)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (json_equal(json_array_get(array, i), item))
			return true;
	}
	return false;
}

/* Prints the problems that `others` has too, or those that it lacks. */
static void print_some(const json_t *problems, const json_t *others, bool are_shared,
		       const char *prefix)
{
	AUTO_JSON json_t *chosen = json_array();

	for (size_t i = 0; i < json_array_size(problems); i++) {
		if (has_item(others, json_array_get(problems, i)) == are_shared)
			json_array_append(chosen, json_array_get(problems, i));
	}
	results_print_problems(chosen, prefix);
}

static void print_problems(const json_t *comparison)
{
	const json_t *before = results_problems(json_object_get(comparison, "baseline"));
	const json_t *after = results_problems(json_object_get(comparison, "candidate"));

	print_some(before, after, true, "Warning (both)");
	print_some(before, after, false, "Warning (baseline)");
	print_some(after, before, false, "Warning (candidate)");
}

void compare_print_text(const json_t *comparison, const struct text_list *files)
{
	const json_t *gate = json_object_get(comparison, "gate");
	AUTO_FREE char *counts = compare_counts_text(comparison);
	AUTO_FREE char *idle = compare_idle_text(comparison);

	print_run(comparison, "baseline", "Baseline", files->items[0]);
	print_run(comparison, "candidate", "Candidate", files->items[1]);
	results_print_field("Verdict", "%s", json_get_text(comparison, "text"));
	print_sentences("", json_object_get(comparison, "reasons"));
	print_sentences("Note", json_object_get(comparison, "notes"));
	print_findings(json_object_get(comparison, "findings"));
	if (idle)
		results_print_field("Idle", "%s", idle);
	if (counts)
		results_print_field("Functions", "%s", counts);
	if (text_equals(json_get_text(gate, "result"), "passed"))
		results_print_field("Passed", "%s", json_get_text(gate, "text"));
	print_table(compare_table_differences(comparison));
	if (json_object_get(comparison, "system")) {
		print_table(system_table_figures(comparison));
		print_table(system_table_processes(comparison));
		results_print_row_count(
			json_object_get(json_object_get(comparison, "system"), "processes"));
		print_problems(comparison);
		return;
	}
	if (!json_get_text(comparison, "region"))
		print_table(compare_table_regions(comparison));
	print_table(compare_table_reasons(comparison));
	print_table(compare_table_own_functions(comparison));
	print_table(compare_table_metrics(comparison));
	print_table(compare_table_counters(comparison));
	print_table(compare_table_functions(comparison));
	results_print_row_count(comparison);
	print_problems(comparison);
}
