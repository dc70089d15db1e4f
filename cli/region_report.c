#include "cli/region_report.h"

#include <inttypes.h>

#include "cli/results.h"
#include "cli/table.h"
#include "core/base/buffer.h"
#include "core/metrics/metric_set.h"
#include "core/query/figures.h"
#include "core/query/regions/region_parts.h"
#include "core/query/units.h"

enum {
	DEEPEST_INDENT = 10
};

/* In the order of the columns. */
static const char *const part_titles[][2] = {
	{RUNNING_REASON, "Running"},
	{MEMORY_STALL_PART, "Memory stall"},
	{"cpu", "For a CPU"},
	{"lock", "Lock"},
	{"disk", "Disk"},
	{"network", "Network"},
	{"pipe", "Pipe"},
	{"sleep", "Sleep"},
	{"child", "Child"},
	{"condition", "Condition"},
	{"memory", "Swap"},
	{"other", "Other wait"},
	{"unknown", "Unknown wait"},
};

/* All of them if `limit` is zero. */
static json_t *first_of(const json_t *array, size_t limit)
{
	json_t *first = json_array();

	for (size_t i = 0; i < json_array_size(array) && (i < limit || !limit); i++)
		json_array_append(first, json_array_get(array, i));
	return first;
}

static const json_t *part_of(const json_t *row, size_t part)
{
	return figures_find(json_object_get(row, "parts"), part_titles[part][0]);
}

static bool has_source(const json_t *figure, enum value_source source)
{
	return text_equals(json_get_text(figure, "source"), value_source_names[source]);
}

/* With "~" before a figure that was not measured, and "-" for one that is not known. */
static char *time_text(const json_t *figure, const char *key)
{
	if (!json_is_number(json_object_get(figure, key)))
		return text_copy("-");

	AUTO_FREE char *time = results_value(figure, key, "ns");

	return text_format("%s%s", has_source(figure, SOURCE_MEASURED) ? "" : "~", time);
}

static bool has_column(const json_t *rows, size_t part)
{
	for (size_t i = 0; i < json_array_size(rows); i++) {
		if (json_get_number(part_of(json_array_get(rows, i), part), "ns") > 0)
			return true;
	}
	return false;
}

/* What regions and their threads have in common. Gives a bit for each part that has a column. */
static unsigned add_time_columns(struct text_table *table, const json_t *rows)
{
	unsigned shown = 0;

	text_table_add_column(table, "Wall", true);
	text_table_add_column(table, "Calls", true);
	text_table_add_column(table, "Per call", true);
	for (size_t part = 0; part < ARRAY_LENGTH(part_titles); part++) {
		if (!has_column(rows, part))
			continue;
		text_table_add_column(table, part_titles[part][1], true);
		shown |= 1U << part;
	}
	return shown;
}

static void add_time_cells(struct text_table *table, const json_t *row, unsigned shown)
{
	text_table_adopt(table, time_text(row, "wall_ns"));
	text_table_adopt(table, text_format("%.0f", json_get_number(row, "calls")));
	text_table_adopt(table, time_text(row, "per_call_ns"));
	for (size_t part = 0; part < ARRAY_LENGTH(part_titles); part++) {
		const json_t *figure = part_of(row, part);
		bool is_blank = !figure || (json_get_number(figure, "ns") == 0 &&
					    !has_source(figure, SOURCE_UNAVAILABLE));

		if (shown & 1U << part)
			text_table_adopt(table, is_blank ? NULL : time_text(figure, "ns"));
	}
}

static char *region_title(const json_t *region)
{
	int64_t threads = json_get_integer(region, "thread_count");
	AUTO(buffer) struct buffer title = {0};

	buffer_format(&title, "%*s%s",
		      2 * (int)MIN(json_get_integer(region, "depth"), DEEPEST_INDENT), "",
		      json_get_text(region, "name"));
	if (threads > 1)
		buffer_format(&title, " (sum of %" PRId64 " threads)", threads);
	if (json_get_number(region, "cut_calls") > 0)
		buffer_format(&title, " (%.0f unfinished)", json_get_number(region, "cut_calls"));
	return buffer_take(&title);
}

static void print_regions(const json_t *regions)
{
	AUTO(text_table) struct text_table table = {0};
	unsigned shown = add_time_columns(&table, regions);
	const json_t *region;
	size_t index;

	text_table_add_column(&table, "Region", false);
	json_array_foreach(regions, index, region) {
		add_time_cells(&table, region, shown);
		text_table_adopt(&table, region_title(region));
	}
	putchar('\n');
	text_table_print(&table);
}

/* `notes` leads from a sentence to the set of the titles that it is about. */
static void add_note(json_t *notes, const json_t *figure, const char *title)
{
	const char *note = json_get_text(figure, "note");

	if (!figure || has_source(figure, SOURCE_MEASURED))
		return;

	AUTO_FREE char *sentence = text_format(
		"%s%s. %s%s", json_get_text(figure, "source"),
		has_source(figure, SOURCE_UNAVAILABLE) || !json_object_get(figure, "share")
			? ""
			: " (~)",
		note ? note : "", !note || text_ends_with(note, ".") ? "" : ".");

	if (!json_object_get(notes, sentence))
		json_object_set_new(notes, sentence, json_object());
	json_set_bool(json_object_get(notes, sentence), title, true);
}

static void print_notes(json_t *notes)
{
	const char *sentence;
	const char *title;
	json_t *titles;
	json_t *member;

	json_object_foreach(notes, sentence, titles) {
		AUTO(buffer) struct buffer text = {0};

		json_object_foreach(titles, title, member)
			buffer_format(&text, "%s%s", text.size ? ", " : "", title);
		buffer_format(&text, ": %s", sentence);
		results_print_paragraph(0, buffer_text(&text));
	}
}

static void print_caveats(const json_t *regions)
{
	AUTO_JSON json_t *notes = json_object();
	const json_t *region;
	size_t index;

	json_array_foreach(regions, index, region) {
		add_note(notes, region, "Wall");
		for (size_t part = 0; part < ARRAY_LENGTH(part_titles); part++)
			add_note(notes, part_of(region, part), part_titles[part][1]);
	}
	print_notes(notes);
}

static void print_spread(const json_t *repeats)
{
	if (json_get_integer(repeats, "count") < 2)
		return;

	AUTO_FREE char *mean = results_value(repeats, "mean", "ns");
	AUTO_FREE char *deviation = results_value(repeats, "deviation", "ns");
	AUTO_FREE char *minimum = results_value(repeats, "minimum", "ns");
	AUTO_FREE char *maximum = results_value(repeats, "maximum", "ns");

	printf("In one execution: mean %s, standard deviation %s, from %s to %s.\n", mean,
	       deviation, minimum, maximum);
}

static void print_threads(const json_t *region, size_t limit)
{
	AUTO_JSON json_t *threads = first_of(json_object_get(region, "threads"), limit);
	AUTO(text_table) struct text_table table = {0};
	const json_t *thread;
	size_t index;

	if (json_get_integer(region, "thread_count") < 2)
		return;

	unsigned shown = add_time_columns(&table, threads);

	text_table_add_column(&table, "TID", true);
	text_table_add_column(&table, "Thread", false);
	json_array_foreach(threads, index, thread) {
		const char *name = json_get_text(thread, "thread");

		add_time_cells(&table, thread, shown);
		text_table_adopt(&table,
				 name ? text_format("%" PRId64, json_get_integer(thread, "tid"))
				      : NULL);
		text_table_add(&table, name ? name : "[other threads]");
	}
	putchar('\n');
	text_table_print(&table);
	if ((int64_t)json_array_size(threads) < json_get_integer(region, "thread_rows"))
		printf("The longest %zu of %" PRId64 " threads.\n", json_array_size(threads),
		       json_get_integer(region, "thread_rows"));
}

static void add_figures(struct text_table *table, const json_t *figures, json_t *notes)
{
	const json_t *figure;
	size_t index;

	json_array_foreach(figures, index, figure) {
		const char *label = json_get_text(figure, "label");
		const char *title = label ? label : json_get_text(figure, "name");

		if (has_source(figure, SOURCE_UNAVAILABLE)) {
			add_note(notes, figure, title);
			continue;
		}
		text_table_adopt(table, derived_metric_format(json_get_number(figure, "value"),
							      json_get_text(figure, "unit")));
		text_table_adopt(table, has_source(figure, SOURCE_MEASURED)
						? text_copy(title)
						: text_format("%s (%s)", title,
							      json_get_text(figure, "source")));
	}
}

static void print_counts(const json_t *region)
{
	AUTO(text_table) struct text_table table = {0};
	AUTO_JSON json_t *notes = json_object();

	text_table_add_column(&table, "Value", true);
	text_table_add_column(&table, "In the region", false);
	add_figures(&table, json_object_get(region, "counters"), notes);
	add_figures(&table, json_object_get(region, "metrics"), notes);
	if (table.cells.count > table.columns.count) {
		putchar('\n');
		text_table_print(&table);
	}
	print_notes(notes);
}

void region_report_print(const json_t *report, size_t limit)
{
	AUTO_JSON json_t *regions = first_of(json_object_get(report, "regions"), limit);
	const json_t *first = json_array_get(regions, 0);
	int64_t count = json_get_integer(report, "region_count");

	if (!first)
		return;
	print_regions(regions);
	if ((int64_t)json_array_size(regions) < count)
		printf("%zu of %" PRId64 " regions%s.\n", json_array_size(regions), count,
		       limit ? "; --limit 0 shows more" : "");
	print_caveats(regions);
	if (!json_get_text(report, "region")) {
		puts("--region NAME shows one's counters, threads and functions.");
		return;
	}
	print_spread(json_object_get(first, "repeats"));
	print_threads(first, limit);
	print_counts(first);
}
