#include "cli/report_rows.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/column_cells.h"
#include "cli/results.h"
#include "cli/table.h"
#include "core/base/path.h"
#include "core/profile/wait_index.h"
#include "core/query/units.h"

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

void report_print_rows(const json_t *report, const char *by)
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
