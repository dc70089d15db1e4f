#include "cli/memory_report.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/results.h"
#include "cli/table.h"
#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/query/units.h"

enum {
	SHOWN_LINES = 5,
	SHOWN_ROWS = 10,
};

static void add_columns(struct text_table *table, const char *const *titles, size_t number_count)
{
	for (size_t i = 0; titles[i]; i++)
		text_table_add_column(table, titles[i], i < number_count);
}

static void add_number(struct text_table *table, const json_t *row, const char *key)
{
	bool is_known = json_is_number(json_object_get(row, key));

	text_table_adopt(table, is_known ? text_format("%.0f", json_get_number(row, key)) : NULL);
}

/* The last four columns of each table. */
static void add_code(struct text_table *table, const json_t *row)
{
	const char *file = json_get_text(row, "file");
	const char *reading = json_get_bool(row, "writes") ? "read, write" : "read";

	text_table_add(table, json_get_bool(row, "reads") ? reading : "write");
	text_table_add(table, json_get_text(row, "function"));
	text_table_adopt(table, file ? text_format("%s:%" PRId64, path_base(file),
						   json_get_integer(row, "line"))
				     : NULL);
	text_table_adopt(table, text_format("%s+%s", json_get_text(row, "module"),
					    json_get_text(row, "code_address")));
}

#define CODE_TITLES "Access", "Function", "Source", "Code", NULL

static void print_line_head(const json_t *line)
{
	AUTO_FREE char *share = units_format_share(json_get_number(line, "share"));
	AUTO(buffer) struct buffer text = {0};

	buffer_format(&text, "%s (%s): %s among %" PRId64 " threads",
		      json_get_text(line, "address"), json_get_text(line, "data") ?: "unnamed",
		      json_get_text(line, "kind"), json_get_integer(line, "threads"));
	if (json_is_number(json_object_get(line, "share")))
		buffer_format(&text, ", %s of the CPU time", share);
	if (json_get_integer(line, "hitm"))
		buffer_format(&text, "; measured by hardware, %" PRId64 " HITM",
			      json_get_integer(line, "hitm"));
	else
		buffer_append_text(&text, "; inferred from samples");
	putchar('\n');
	results_print_field("Line", "%s", buffer_text(&text));
}

static void print_line(const json_t *line)
{
	AUTO(text_table) struct text_table table = {0};
	json_t *field;
	json_t *site;
	size_t index;
	size_t place;

	print_line_head(line);
	add_columns(&table,
		    (const char *const[]){"Offset", "Size", "Threads", "Time", "Data", CODE_TITLES},
		    4);
	json_array_foreach(json_object_get(line, "offsets"), index, field) {
		json_array_foreach(json_object_get(field, "sites"), place, site) {
			add_number(&table, place ? NULL : field, "offset");
			add_number(&table, place ? NULL : field, "size");
			add_number(&table, place ? NULL : field, "threads");
			text_table_adopt(&table, json_get_number(site, "time_ns") > 0
							 ? results_value(site, "time_ns", "ns")
							 : NULL);
			text_table_add(&table, place ? NULL : json_get_text(field, "name"));
			add_code(&table, site);
		}
	}
	text_table_print(&table);
}

static void print_patterns(const json_t *patterns, int64_t line_bytes)
{
	AUTO(text_table) struct text_table table = {0};

	add_columns(&table,
		    (const char *const[]){"Loop", "Stride", "Bytes used", "Pattern", "Data",
					  CODE_TITLES},
		    3);
	for (size_t i = 0; i < json_array_size(patterns) && i < SHOWN_ROWS; i++) {
		const json_t *row = json_array_get(patterns, i);

		text_table_adopt(&table, units_format_share(json_get_number(row, "share")));
		add_number(&table, row, "stride_bytes");
		text_table_adopt(&table,
				 text_format("%.0f of %" PRId64, json_get_number(row, "used_bytes"),
					     line_bytes));
		text_table_adopt(&table,
				 text_format("%s%s", json_get_text(row, "kind"),
					     json_get_bool(row, "wasteful") ? ", wasteful" : ""));
		text_table_add(&table, json_get_text(row, "data"));
		add_code(&table, row);
	}
	putchar('\n');
	text_table_print(&table);
}

static char *sources_text(json_t *sources)
{
	struct buffer text = {0};
	const char *name;
	json_t *count;

	json_object_foreach(sources, name, count)
		buffer_format(&text, "%s%s %lld", text.size ? ", " : "", name,
			      (long long)json_integer_value(count));
	return buffer_take(&text);
}

static void print_instructions(const json_t *instructions)
{
	AUTO(text_table) struct text_table table = {0};

	add_columns(
		&table,
		(const char *const[]){"Samples", "Cycles", "HITM", "Data came from", CODE_TITLES},
		3);
	for (size_t i = 0; i < json_array_size(instructions) && i < SHOWN_ROWS; i++) {
		const json_t *row = json_array_get(instructions, i);

		add_number(&table, row, "samples");
		add_number(&table, row, "latency_cycles");
		add_number(&table, row, "hitm");
		text_table_adopt(&table, sources_text(json_object_get(row, "sources")));
		add_code(&table, row);
	}
	putchar('\n');
	text_table_print(&table);
}

static void print_head(const json_t *memory)
{
	AUTO_FREE char *share = units_format_share(json_get_number(memory, "address_share"));
	int64_t lines = json_get_integer(memory, "line_count");
	AUTO(buffer) struct buffer text = {0};

	buffer_format(&text, "%" PRId64 " shared cache line%s.", lines, lines == 1 ? "" : "s");
	if (json_get_integer(memory, "samples"))
		buffer_format(&text, " %s of the timer's samples gave an address.", share);
	if (json_get_integer(memory, "hardware_samples"))
		buffer_format(&text, " The hardware measured %" PRId64 " accesses.",
			      json_get_integer(memory, "hardware_samples"));
	putchar('\n');
	results_print_field("Memory", "%s", buffer_text(&text));
}

void memory_report_print(const json_t *memory)
{
	const json_t *lines = json_object_get(memory, "lines");

	if (!memory)
		return;
	print_head(memory);
	for (size_t i = 0; i < json_array_size(lines) && i < SHOWN_LINES; i++)
		print_line(json_array_get(lines, i));
	if (json_array_size(json_object_get(memory, "patterns")))
		print_patterns(json_object_get(memory, "patterns"),
			       json_get_integer(memory, "line_bytes"));
	if (json_array_size(json_object_get(memory, "instructions")))
		print_instructions(json_object_get(memory, "instructions"));
}
