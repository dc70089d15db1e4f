/* GitHub's flavour, for a job's summary or a comment on a pull request. */
#include <stdio.h>
#include <string.h>

#include "cli/compare_output.h"
#include "cli/compare_tables.h"
#include "cli/results.h"
#include "cli/system_report.h"

enum {
	/* A comment holds 65,536 characters, and one C++ name can take thousands. */
	CELL_LIMIT_BYTES = 160
};

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Printable, and without its middle if it is long. */
static char *cell_text(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);
	size_t length = strlen(printable);
	int head = CELL_LIMIT_BYTES / 2;

	if (length <= CELL_LIMIT_BYTES)
		return TAKE(printable);

	const char *tail = printable + length - head;

	while (is_continuation(printable[head]))
		head--;
	while (is_continuation(*tail))
		tail++;
	return text_format("%.*s…%s", head, printable, tail);
}

static void print_repeated(char character, size_t count)
{
	while (count--)
		putchar(character);
}

/* Nothing in a code span is markup, a link or a mention. Only a table's bars need escaping. */
static void print_code(const char *text, bool is_in_table)
{
	AUTO_FREE char *shown = cell_text(text);
	size_t backticks = 0;

	if (!*shown)
		return;
	for (const char *at = shown; (at = strchr(at, '`')); at += strspn(at, "`"))
		backticks = strspn(at, "`") > backticks ? strspn(at, "`") : backticks;

	const char *padding = backticks || text_ends_with(shown, "\\") ? " " : "";

	print_repeated('`', backticks + 1);
	fputs(padding, stdout);
	for (const char *at = shown; *at; at++) {
		/* Renderers disagree on a bar after a backslash, so the two are kept apart. */
		if (*at == '|' && is_in_table)
			fputs(at > shown && at[-1] == '\\' ? " \\" : "\\", stdout);
		putchar(*at);
	}
	fputs(padding, stdout);
	print_repeated('`', backticks + 1);
}

/* A sentence may quote a unit or a name that a user chose. */
static void print_prose(const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	for (const char *at = printable; *at; at++) {
		if (strchr("\\`*_[]<>|~&$", *at))
			putchar('\\');
		putchar(*at);
		/* A word joiner breaks mentions and bare links, which backslashes do not. */
		if (strchr("@#", *at) || text_starts_with(at, "://") || text_starts_with(at, "w."))
			fputs(at[1] && at[1] != ' ' ? "&#8288;" : "", stdout);
	}
}

static void print_table(struct text_table owned)
{
	AUTO(text_table) struct text_table table = owned;

	if (table.cells.count == table.columns.count)
		return;
	fputs("\n|", stdout);
	VECTOR_EACH(column, &table.columns)
		printf(" %s |", column->title);
	fputs("\n|", stdout);
	VECTOR_EACH(column, &table.columns)
		fputs(column->is_number ? "--:|" : "---|", stdout);
	for (size_t i = table.columns.count; i < table.cells.count; i++) {
		const struct text_column *column = &table.columns.items[i % table.columns.count];

		fputs(column == table.columns.items ? "\n| " : " ", stdout);
		if (column->is_number || !*column->title)
			print_prose(table.cells.items[i]);
		else
			print_code(table.cells.items[i], true);
		fputs(" |", stdout);
	}
	putchar('\n');
}

static void print_item(const char *label, const char *text, const char *end)
{
	printf("- %s", label);
	print_prose(text);
	puts(end);
}

static void print_sentences(const char *label, const json_t *sentences)
{
	for (size_t i = 0; i < json_array_size(sentences); i++)
		print_item(label, json_string_value(json_array_get(sentences, i)), ".");
}

static void print_run(const json_t *comparison, const char *side, const char *label,
		      const char *file)
{
	const json_t *summary = json_object_get(comparison, side);
	const json_t *problems = results_problems(summary);
	AUTO_FREE char *size = compare_run_size(comparison, side);

	printf("- %s: ", label);
	print_code(file, false);
	printf(", %s\n", size);
	for (size_t i = 0; i < json_array_size(problems); i++) {
		fputs("  ", stdout);
		print_item("Warning: ", json_get_text(json_array_get(problems, i), "message"), "");
	}
}

static const char *heading_of(const char *verdict)
{
	if (text_equals(verdict, "within-noise"))
		return "within noise";
	return text_equals(verdict, "not-comparable") ? "not comparable" : verdict;
}

void compare_print_markdown(const json_t *comparison, const struct text_list *files)
{
	const json_t *gate = json_object_get(comparison, "gate");
	bool has_passed = text_equals(json_get_text(gate, "result"), "passed");
	AUTO_FREE char *counts = compare_counts_text(comparison);
	AUTO_FREE char *idle = compare_idle_text(comparison);
	size_t shown = json_array_size(json_object_get(comparison, "rows"));
	size_t row_count = (size_t)json_get_integer(comparison, "row_count");

	printf("### Perfboard: %s\n\n", heading_of(json_get_text(comparison, "verdict")));
	print_prose(json_get_text(comparison, "text"));
	fputs("\n\n", stdout);
	if (json_array_size(json_object_get(comparison, "reasons")))
		print_sentences(gate ? "**Failed.** " : "", json_object_get(comparison, "reasons"));
	else if (gate)
		print_item(has_passed ? "**Passed.** " : "**Failed.** ",
			   json_get_text(gate, "text"), "");
	print_sentences("Note: ", json_object_get(comparison, "notes"));
	if (idle)
		print_item("Idle: ", idle, "");
	if (counts)
		print_item("Functions: ", counts, "");
	print_run(comparison, "baseline", "Baseline", files->items[0]);
	print_run(comparison, "candidate", "Candidate", files->items[1]);
	if (!json_get_text(comparison, "region"))
		print_table(compare_table_regions(comparison));
	print_table(compare_table_reasons(comparison));
	print_table(compare_table_own_functions(comparison));
	print_table(compare_table_functions(comparison));
	if (shown < row_count)
		printf("\n%zu of %zu functions.\n", shown, row_count);
	print_table(compare_table_metrics(comparison));
	print_table(system_table_figures(comparison));
	print_table(system_table_processes(comparison));
	if (!json_object_get(comparison, "system"))
		print_table(compare_table_counters(comparison));
	print_table(compare_table_differences(comparison));
}
