#include "core/formats/report_csv.h"

#include "core/base/csv.h"

/* In the order of the file. Those that no row has are left out. */
static const char *const members[] = {
	"function",  "signature", "module", "file",    "line", "thread", "process", "pid",    "tid",
	"execution", "cpu",	  "reason", "syscall", "lock", "self",	 "total",   "samples"};

static bool any_row_has(const json_t *rows, const char *member)
{
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *value = json_object_get(json_array_get(rows, i), member);

		if (value && !json_is_null(value))
			return true;
	}
	return false;
}

static void add_value(struct text_list *cells, const json_t *value)
{
	if (json_is_integer(value))
		text_list_adopt(cells, text_format("%lld", (long long)json_integer_value(value)));
	else if (json_is_real(value))
		text_list_adopt(cells, text_format("%.15g", json_real_value(value)));
	else
		text_list_add(cells, json_string_value(value) ?: "");
}

static void add_titles(struct text_list *cells, const json_t *column)
{
	const char *name = json_get_text(column, "name");
	const char *source = json_get_text(column, "source");

	text_list_adopt(cells, text_equals(source, "measured")
				       ? text_copy(name)
				       : text_format("%s (%s)", name, source));
	if (json_get_text(column, "formula"))
		text_list_adopt(cells, text_format("%s state", name));
}

static void add_cells(struct text_list *cells, const json_t *column, const json_t *row)
{
	const json_t *cell =
		json_object_get(json_object_get(row, "values"), json_get_text(column, "name"));

	if (json_get_text(column, "formula")) {
		add_value(cells, json_object_get(cell, "value"));
		text_list_add(cells, json_get_text(cell, "state") ?: "undefined");
	} else if (cell) {
		add_value(cells, json_object_get(cell, "value"));
	} else {
		text_list_add(cells, "0");
	}
}

/* Without a `row`, the titles. */
static void write_line(const json_t *report, const struct text_list *present, const json_t *row,
		       struct buffer *out)
{
	AUTO(text_list) struct text_list cells = {0};
	const json_t *metric = json_object_get(report, "metric");
	const json_t *column;
	size_t index;

	VECTOR_EACH(member, present) {
		if (row)
			add_value(&cells, json_object_get(row, *member));
		else
			text_list_add(&cells, *member);
	}
	text_list_add(&cells, row ? json_get_text(metric, "name") : "metric");
	text_list_add(&cells, row ? json_get_text(metric, "source") : "source");
	json_array_foreach(json_object_get(report, "columns"), index, column) {
		if (json_get_bool(column, "shown") && row)
			add_cells(&cells, column, row);
		else if (json_get_bool(column, "shown"))
			add_titles(&cells, column);
	}
	csv_append_row(out, (const char *const *)cells.items, cells.count);
}

void report_csv_write(const json_t *report, struct buffer *out)
{
	const json_t *rows = json_object_get(report, "rows");
	AUTO(text_list) struct text_list present = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(members); i++) {
		if (any_row_has(rows, members[i]))
			text_list_add(&present, members[i]);
	}
	buffer_append_text(out, BYTE_ORDER_MARK);
	write_line(report, &present, NULL, out);
	for (size_t i = 0; i < json_array_size(rows); i++)
		write_line(report, &present, json_array_get(rows, i), out);
}
