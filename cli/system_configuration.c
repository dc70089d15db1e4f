/* A machine's configuration as text. */
#include <stdio.h>

#include "cli/results.h"
#include "cli/system_report.h"

enum {
	FACT_LABEL_WIDTH = 20
};

/* NULL for what the machine does not tell. */
static const char *cell_text(const json_t *rows, size_t row, size_t column)
{
	return json_string_value(json_array_get(json_array_get(rows, row), column));
}

static void print_facts(const char *title, const json_t *labels, const json_t *rows)
{
	for (size_t column = 0; column < json_array_size(labels); column++) {
		const char *label = json_string_value(json_array_get(labels, column));
		const char *text = cell_text(rows, 0, column);

		if (!text)
			continue;
		if (*title)
			putchar('\n');
		results_print_field(title, "%-*s %s", FACT_LABEL_WIDTH, label, text);
		title = "";
	}
}

static bool is_column_known(const json_t *rows, size_t row_count, size_t column)
{
	for (size_t row = 0; row < row_count; row++) {
		if (cell_text(rows, row, column))
			return true;
	}
	return false;
}

static void print_list(const char *title, const json_t *labels, const json_t *rows)
{
	size_t count = json_array_size(rows);
	size_t shown = count < SYSTEM_DEVICE_ROWS ? count : SYSTEM_DEVICE_ROWS;
	AUTO_FREE char *margin = text_format("%-*s", RESULTS_LABEL_WIDTH - 1, title);
	AUTO_VECTOR VECTOR(size_t) columns = {0};
	AUTO(text_table) struct text_table table = {0};

	if (count == 0)
		return;
	text_table_add_column(&table, margin, false);
	for (size_t column = 0; column < json_array_size(labels); column++) {
		if (!is_column_known(rows, shown, column))
			continue;
		VECTOR_PUSH(&columns, column);
		text_table_add_column(&table, json_string_value(json_array_get(labels, column)),
				      false);
	}
	for (size_t row = 0; row < shown; row++) {
		text_table_add(&table, NULL);
		VECTOR_EACH(column, &columns) {
			const char *text = cell_text(rows, row, *column);

			text_table_add(&table, text ? text : "-");
		}
	}
	putchar('\n');
	text_table_print(&table);
	if (count > shown)
		results_print_field("", "%zu more; --json has all.", count - shown);
}

void system_configuration_print(const json_t *tables)
{
	for (size_t i = 0; i < json_array_size(tables); i++) {
		const json_t *table = json_array_get(tables, i);
		const char *title = json_get_text(table, "title");
		const json_t *labels = json_object_get(table, "labels");
		const json_t *rows = json_object_get(table, "rows");

		if (json_get_bool(table, "is_list"))
			print_list(title, labels, rows);
		else
			print_facts(title, labels, rows);
	}
}
