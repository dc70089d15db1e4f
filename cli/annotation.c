#include "cli/annotation.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "cli/column_cells.h"
#include "cli/results.h"
#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/query/units.h"

#define COST_COLUMNS "%9s %9s %6s"
#define GAP_MARK "..."

enum {
	CONTEXT_LINES = 2,
	TAB_COLUMNS = 4,
	NESTING_SHOWN = 6,
	TEXT_COLUMNS = 44,
	CELL_COLUMNS = 8,
};

static const json_t *item_at(const json_t *result, const char *list, const json_t *position)
{
	return json_is_integer(position) ? json_array_get(json_object_get(result, list),
							  (size_t)json_integer_value(position))
					 : NULL;
}

static char *value_or_blank(const json_t *result, const json_t *cost, const char *key)
{
	const char *unit = json_get_text(json_object_get(result, "metric"), "unit");

	return json_get_number(cost, key) != 0 ? results_value(cost, key, unit) : text_copy("");
}

static char *share_of(const json_t *result, const json_t *cost, const char *key)
{
	double value = json_get_number(cost, key);

	return value != 0 ? units_format_share(value / json_get_number(result, "total"))
			  : text_copy("");
}

/* `cost` may be NULL. */
static void print_cost(const json_t *result, const json_t *cost)
{
	AUTO_FREE char *total = value_or_blank(result, cost, "total");
	AUTO_FREE char *self = value_or_blank(result, cost, "self");
	AUTO_FREE char *share = share_of(result, cost, "self");

	printf(COST_COLUMNS, total, self, share);
}

/* The result's other columns: their titles, or the cells of `holder`, which may be NULL. */
static void print_beside(const json_t *result, const json_t *holder, bool is_title)
{
	AUTO_JSON json_t *beside = column_cells_beside(result);
	const json_t *column;
	size_t index;

	json_array_foreach(beside, index, column) {
		AUTO_FREE char *title = text_printable(json_get_text(column, "name"));
		AUTO_FREE char *cell = column_cell_text(column, holder);

		printf("  %*s", (int)MAX(strlen(title), CELL_COLUMNS), is_title ? title : cell);
	}
}

static void print_titles(const json_t *result)
{
	printf(COST_COLUMNS, "Total", "Self", "Share");
	print_beside(result, NULL, true);
}

static void print_cells(const json_t *result, const json_t *holder)
{
	print_cost(result, holder);
	print_beside(result, holder, false);
}

static const char *placement_text(const json_t *source)
{
	if (json_get_bool(source, "exact"))
		return "on the exact instruction";
	return json_get_bool(source, "skid_corrected") ? "corrected for skid"
						       : "not corrected for skid";
}

static void print_header(const json_t *source)
{
	const json_t *row = json_object_get(source, "function");
	const json_t *metric = json_object_get(source, "metric");
	const char *signature = json_get_text(row, "signature");
	const char *const keys[] = {"self", "total"};
	const char *const labels[] = {"Self", "Total"};

	results_print_field("Function", "%s%s",
			    signature ? signature : json_get_text(row, "function"),
			    json_get_bool(row, "inlined") ? " (inlined)" : "");
	results_print_field("Module", "%s", json_get_text(row, "module"));
	if (json_get_text(source, "region"))
		results_print_field("Region", "%s", json_get_text(source, "region"));
	results_print_field("Metric", "%s, %s, %s", json_get_text(metric, "name"),
			    json_get_text(metric, "source"), placement_text(source));
	for (size_t i = 0; i < ARRAY_LENGTH(keys); i++) {
		AUTO_FREE char *value = results_value(row, keys[i], json_get_text(metric, "unit"));
		AUTO_FREE char *share = share_of(source, row, keys[i]);

		results_print_field(labels[i], "%s%s%s", value, *share ? "  " : "", share);
	}
}

static void print_source_line(const json_t *source, const json_t *cost, int64_t number,
			      const char *text)
{
	AUTO(buffer) struct buffer spaced = {0};

	for (; *text; text++) {
		if (*text == '\t')
			buffer_format(&spaced, "%*s",
				      TAB_COLUMNS - (int)(spaced.size % TAB_COLUMNS), "");
		else
			buffer_append_byte(&spaced, *text);
	}
	print_cells(source, cost);
	printf(" %6lld%s", (long long)number, spaced.size ? "  " : "");
	results_print_paragraph(0, buffer_text(&spaced));
}

static void print_file(const json_t *source, const json_t *file, bool is_whole)
{
	const json_t *costs = json_object_get(file, "lines");
	AUTO_FREE char *text = text_copy(json_get_text(file, "text"));
	int64_t last_costly = -CONTEXT_LINES;
	int64_t last_printed = 0;
	char *rest = text;
	size_t next = 0;

	putchar('\n');
	results_print_paragraph(0, json_get_text(file, "path"));
	print_titles(source);
	printf(" %6s\n", "Line");
	for (int64_t number = 1; rest && *rest; number++) {
		const char *line = strsep(&rest, "\n");
		const json_t *cost = json_array_get(costs, next);
		int64_t ahead = cost ? json_get_integer(cost, "line") - number : INT64_MAX;

		if (ahead == 0) {
			last_costly = number;
			next++;
		}
		if (!is_whole && ahead > CONTEXT_LINES && number - last_costly > CONTEXT_LINES)
			continue;
		if (last_printed && last_printed < number - 1) {
			print_cells(source, NULL);
			printf(" %6s\n", GAP_MARK);
		}
		print_source_line(source, ahead == 0 ? cost : NULL, number, line);
		last_printed = number;
	}
	/* The text is missing, or shorter than when it was compiled. */
	for (const json_t *cost; (cost = json_array_get(costs, next)); next++)
		print_source_line(source, cost, json_get_integer(cost, "line"), "");
}

static const char *function_name(const json_t *assembly, const json_t *holder)
{
	return json_get_text(item_at(assembly, "functions", json_object_get(holder, "function")),
			     "function");
}

static void append_destination(const json_t *assembly, const json_t *instruction,
			       struct buffer *out)
{
	const json_t *target = json_object_get(instruction, "target");
	const json_t *callee = json_array_get(json_object_get(instruction, "callees"), 0);
	const char *name = json_get_text(target, "name");

	if (!name)
		name = function_name(assembly, target);
	/* An interrupt that struck at a call is not its target. */
	if (!name && text_equals(json_get_text(instruction, "flow"), "call") &&
	    !json_get_bool(item_at(assembly, "functions", json_object_get(callee, "function")),
			   "kernel"))
		name = function_name(assembly, callee);
	if (name)
		buffer_format(out, " <%s>", name);
}

static void print_instruction(const json_t *assembly, const json_t *instruction, int depth,
			      bool marks_own)
{
	const json_t *frame = item_at(assembly, "frames", json_object_get(instruction, "frame"));
	const char *path =
		json_string_value(item_at(assembly, "files", json_object_get(frame, "file")));
	AUTO(buffer) struct buffer text = {0};

	buffer_append_text(&text, json_get_text(instruction, "text"));
	append_destination(assembly, instruction, &text);
	if (path && json_get_integer(frame, "line"))
		buffer_format(&text, "%*s  %s:%lld",
			      text.size < TEXT_COLUMNS ? TEXT_COLUMNS - (int)text.size : 0, "",
			      path_base(path), (long long)json_get_integer(frame, "line"));
	print_cells(assembly, instruction);
	printf(" %c %10s %-*.*s ", marks_own && json_get_bool(instruction, "own") ? '*' : ' ',
	       json_get_text(instruction, "address"), NESTING_SHOWN, depth, "||||||");
	results_print_paragraph(0, buffer_text(&text));
}

/* Names the part that holds an instruction, if there are several and it is not *current. */
static void print_part_name(const json_t *assembly, int64_t index, const json_t **current)
{
	const json_t *parts = json_object_get(assembly, "parts");
	const json_t *holder = NULL;
	const json_t *part;
	size_t position;

	json_array_foreach(parts, position, part) {
		if (json_get_integer(part, "first") <= index)
			holder = part;
	}
	if (json_array_size(parts) > 1 && holder != *current)
		results_print_field(
			"Part", "%s",
			json_get_text(holder, json_get_text(holder, "name") ? "name" : "address"));
	*current = holder;
}

static const json_t *instruction_at(const json_t *assembly, int64_t index)
{
	const json_t *instructions = json_object_get(assembly, "instructions");

	return json_array_get(
		instructions,
		(size_t)(index - json_get_integer(json_array_get(instructions, 0), "index")));
}

static bool has_own_cost(const json_t *assembly, const json_t *block, bool marks_own)
{
	for (int64_t i = 0; i < json_get_integer(block, "count"); i++) {
		const json_t *instruction =
			instruction_at(assembly, json_get_integer(block, "first") + i);

		if ((json_get_number(instruction, "total") != 0 ||
		     json_object_size(json_object_get(instruction, "values"))) &&
		    (!marks_own || json_get_bool(instruction, "own")))
			return true;
	}
	return false;
}

static void print_block(const json_t *assembly, const json_t *block, bool marks_own)
{
	const json_t *loop = item_at(assembly, "loops", json_object_get(block, "loop"));

	for (int64_t i = 0; i < json_get_integer(block, "count"); i++) {
		const json_t *instruction =
			instruction_at(assembly, json_get_integer(block, "first") + i);

		if (instruction)
			print_instruction(assembly, instruction,
					  (int)json_get_integer(loop, "depth"), marks_own);
	}
}

static void print_loops(const json_t *assembly)
{
	bool has_title = false;
	const json_t *loop;
	size_t index;

	json_array_foreach(json_object_get(assembly, "loops"), index, loop) {
		if (json_get_number(loop, "total") == 0)
			continue;
		if (!has_title)
			printf("\nLoops\n" COST_COLUMNS "   %10s %6s %13s\n", "Total", "Self",
			       "Share", "Address", "Depth", "Instructions");
		has_title = true;
		print_cost(assembly, loop);
		printf("   %10s %6lld %13lld\n", json_get_text(loop, "address"),
		       (long long)json_get_integer(loop, "depth"),
		       (long long)json_get_integer(loop, "instructions"));
	}
}

static void print_assembly(const json_t *assembly, bool is_whole)
{
	const json_t *hosts = json_object_get(assembly, "hosts");
	bool is_inlined = json_get_integer(assembly, "host") !=
			  json_get_integer(json_object_get(assembly, "function"), "function_id");
	size_t shown = json_array_size(json_object_get(assembly, "instructions"));
	bool was_printed = false;
	const json_t *part = NULL;
	const json_t *block;
	size_t index;

	putchar('\n');
	results_print_field("Assembly", "%s%s%s", json_get_text(assembly, "arch"),
			    is_inlined ? "; * marks the copy in " : "",
			    is_inlined ? json_get_text(json_array_get(hosts, 0), "function") : "");
	if (json_array_size(hosts) > 1)
		results_print_field("Copies", "This is the costliest of %zu",
				    json_array_size(hosts));
	print_titles(assembly);
	printf("   %10s Loops\n", "Address");
	json_array_foreach(json_object_get(assembly, "blocks"), index, block) {
		bool is_printed = is_whole || has_own_cost(assembly, block, is_inlined);

		if (is_printed) {
			print_part_name(assembly, json_get_integer(block, "first"), &part);
			print_block(assembly, block, is_inlined);
		} else if (was_printed) {
			print_cells(assembly, NULL);
			printf("   %10s\n", GAP_MARK);
		}
		was_printed = is_printed;
	}
	if ((int64_t)shown < json_get_integer(assembly, "instruction_count"))
		printf("Only the %zu instructions around the hottest; --whole shows all.\n", shown);
	print_loops(assembly);
}

void annotation_print(const json_t *source, const json_t *assembly, size_t executions,
		      bool is_whole)
{
	AUTO_JSON json_t *problems = json_copy(json_object_get(source, "problems"));
	const json_t *file;
	size_t index;

	print_header(source);
	if (executions > 1)
		results_print_field("Repeats", "Costs add up %zu executions", executions);
	json_array_foreach(json_object_get(source, "files"), index, file) {
		if (is_whole || json_array_size(json_object_get(file, "lines")))
			print_file(source, file, is_whole);
	}
	if (json_array_size(json_object_get(assembly, "instructions")))
		print_assembly(assembly, is_whole);
	column_cells_print_legend(source);
	json_array_extend(problems, json_object_get(assembly, "problems"));
	results_print_problems(problems, "Warning");
}
