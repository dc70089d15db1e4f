/* The tables of a comparison of two system runs. */
#include <math.h>

#include "cli/system_report.h"
#include "core/query/system/figure_types.h"
#include "core/query/units.h"

static char *value_text(const char *prefix, const json_t *value, const char *unit)
{
	if (!json_is_number(value))
		return text_copy("-");

	AUTO_FREE char *text = units_format(json_number_value(value), unit);

	return text_format("%s%s", prefix, text);
}

static void add_change(struct text_table *table, double change, const char *unit)
{
	AUTO_JSON json_t *value = json_quantity(change);

	text_table_adopt(table, value_text(change > 0 ? "+" : "", value, unit));
}

static void add_figure(struct text_table *table, const json_t *figure, const char *title)
{
	const char *unit = json_get_text(figure, "unit");
	const json_t *before = json_object_get(json_object_get(figure, "baseline"), "mean");
	const json_t *after = json_object_get(json_object_get(figure, "candidate"), "mean");
	double change = json_number_value(after) - json_number_value(before);

	/* What is zero or unknown in both runs would only make the table long. */
	if (json_number_value(before) == 0 && json_number_value(after) == 0)
		return;
	text_table_adopt(table, value_text("", before, unit));
	text_table_adopt(table, value_text("", after, unit));
	add_change(table, json_is_number(before) && json_is_number(after) ? change : NAN, unit);
	text_table_adopt(table, value_text("±", json_object_get(figure, "noise"), unit));
	text_table_add(table, json_get_bool(figure, "significant") ? (change > 0 ? "more" : "less")
								   : NULL);
	text_table_add(table, title);
}

struct text_table system_table_figures(const json_t *comparison)
{
	static const char *const titles[] = {"Baseline", "Candidate", "Change", "Noise"};
	const json_t *system = json_object_get(comparison, "system");
	struct text_table table = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(titles); i++)
		text_table_add_column(&table, titles[i], true);
	text_table_add_column(&table, "", false);
	text_table_add_column(&table, "Figure (mean)", false);
	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		const struct resource_type *kind = &resource_types[resource];
		const json_t *figures =
			json_object_get(json_object_get(system, kind->name), "figures");

		for (const struct figure_type *type = kind->figures; type->name; type++) {
			AUTO_FREE char *title = figure_type_title(resource, type);

			add_figure(&table, json_object_get(figures, type->name), title);
		}
	}
	return table;
}

struct text_table system_table_processes(const json_t *comparison)
{
	static const char *const titles[] = {"CPU, baseline", "Candidate", "Change",
					     "Memory, baseline", "Candidate"};
	const json_t *processes =
		json_object_get(json_object_get(comparison, "system"), "processes");
	struct text_table table = {0};
	const json_t *row;
	size_t index;

	for (size_t i = 0; i < ARRAY_LENGTH(titles); i++)
		text_table_add_column(&table, titles[i], true);
	text_table_add_column(&table, "Processes named", false);
	json_array_foreach(json_object_get(processes, "rows"), index, row) {
		const json_t *before = json_object_get(row, "baseline");
		const json_t *after = json_object_get(row, "candidate");
		double change =
			json_get_number(after, "cpu_share") - json_get_number(before, "cpu_share");

		text_table_adopt(&table,
				 value_text("", json_object_get(before, "cpu_share"), "share"));
		text_table_adopt(&table,
				 value_text("", json_object_get(after, "cpu_share"), "share"));
		add_change(&table, change, "share");
		text_table_adopt(
			&table, value_text("", json_object_get(before, "resident_bytes"), "bytes"));
		text_table_adopt(&table,
				 value_text("", json_object_get(after, "resident_bytes"), "bytes"));
		text_table_add(&table, json_get_text(row, "name"));
	}
	return table;
}
