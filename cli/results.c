#include "cli/results.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "core/base/json_writer.h"
#include "core/base/quantity.h"
#include "core/query/units.h"
#include "store/run_file.h"

enum {
	DEFAULT_TEXT_ROWS = 25
};

struct selection_flags results_selection_flags(struct selection *selection)
{
	struct selection_flags made = {0};

	selection->is_typed = true;
	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++) {
		const struct selection_option *option = &selection_options[i];

		made.flags[i] = (struct flag){option->flag, 0, option->placeholder, option->help,
					      selection_slot(selection, option)};
	}
	return made;
}

struct flag results_limit_flag(const char **value)
{
	return (struct flag){
		"limit", 'n', "ROWS",
		"How many rows to show; 0 for all. The default is 25, or all with --json.", value};
}

struct flag results_json_flag(const char **value)
{
	return (struct flag){"json", 0, NULL, "Print JSON, with the warnings inside it.", value};
}

struct error *results_parse_limit(const struct usage *usage, const char *text, bool is_json,
				  size_t *out)
{
	static const struct quantity_unit bare[] = {{"", 1}, {0}};
	double rows = is_json ? 0 : DEFAULT_TEXT_ROWS;

	if (text && (!quantity_parse(text, bare, &rows) || rows != trunc(rows)))
		return usage_error(usage, "--limit takes a number of rows, not \"%s\"", text);
	*out = (size_t)fmin(rows, UINT32_MAX);
	return NULL;
}

struct error *results_load(const char *operand, struct profile **out)
{
	AUTO_FREE char *path = flag_path(operand);

	return run_file_load(path, out);
}

void results_print_json(const json_t *json)
{
	json_print(json, stdout);
	putchar('\n');
}

/* Ends a line that has reached column `indent`. On a terminal it breaks between words. */
static void print_paragraph(FILE *stream, int indent, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);
	const char *rest = printable;
	struct winsize window = {0};
	bool wraps = ioctl(fileno(stream), TIOCGWINSZ, &window) == 0 && indent > 0 &&
		     window.ws_col > 2 * indent;
	size_t room = (size_t)(window.ws_col - indent);

	while (wraps && strnlen(rest, room) == room) {
		const char *gap = memrchr(rest, ' ', room);

		if (!gap)
			break;
		fprintf(stream, "%.*s\n%*s", (int)(gap - rest), rest, indent, "");
		rest = gap + 1;
	}
	fprintf(stream, "%s\n", rest);
}

void results_print_paragraph(int indent, const char *text)
{
	print_paragraph(stdout, indent, text);
}

void results_print_labelled(FILE *stream, const char *label, const char *text)
{
	print_paragraph(stream, fprintf(stream, "%-*s ", RESULTS_LABEL_WIDTH, label), text);
}

void results_print_field(const char *label, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = text_vformat(format, arguments);
	va_end(arguments);
	results_print_labelled(stdout, label, text);
}

char *results_value(const json_t *object, const char *key, const char *unit)
{
	const json_t *value = json_object_get(object, key);

	return json_is_number(value) ? units_format(json_number_value(value), unit)
				     : text_copy("unknown");
}

char *results_times(const json_t *summary)
{
	const json_t *execution = json_object_get(summary, "execution");
	AUTO_FREE char *elapsed = results_value(execution, "elapsed_ns", "ns");
	AUTO_FREE char *user = results_value(execution, "user_ns", "ns");
	AUTO_FREE char *system = results_value(execution, "system_ns", "ns");

	return text_format("%s elapsed, %s user, %s system", elapsed, user, system);
}

json_t *results_overloads(const json_t *result)
{
	AUTO_JSON json_t *signatures = json_object();
	json_t *overloads = json_object();
	json_t *row;
	size_t index;

	json_array_foreach(json_object_get(result, "rows"), index, row) {
		const char *name = json_get_text(row, "function");
		json_t *signature = json_object_get(row, "signature");
		const json_t *earlier = json_object_get(signatures, name);

		if (earlier && !json_equal(earlier, signature))
			json_set_bool(overloads, name, true);
		else if (name)
			json_object_set(signatures, name, signature);
	}
	return overloads;
}

const char *results_function_name(const json_t *row, const json_t *overloads)
{
	const char *name = json_get_text(row, "function");
	const char *signature = json_get_text(row, "signature");

	return signature && json_get_bool(overloads, name) ? signature : name;
}

void results_print_row_count(const json_t *result)
{
	size_t shown = json_array_size(json_object_get(result, "rows"));
	size_t count = (size_t)json_get_integer(result, "row_count");

	if (shown < count)
		printf("\n%zu of %zu rows; --limit 0 shows all.\n", shown, count);
}

json_t *results_problems(const json_t *result)
{
	return json_object_get(json_object_get(result, "quality"), "problems");
}

void results_print_problems(const json_t *problems, const char *prefix)
{
	/* Where both streams reach one screen, warnings come last and stay in sight. */
	if (json_array_size(problems))
		fflush(stdout);
	for (size_t i = 0; i < json_array_size(problems); i++) {
		const json_t *problem = json_array_get(problems, i);
		const char *remedy = json_get_text(problem, "remedy");
		const char *message = json_get_text(problem, "message");
		AUTO_FREE char *sentence =
			text_format("%s%s", message, text_ends_with(message, ".") ? "" : ".");

		fputs(i ? "" : "\n", stderr);
		print_paragraph(stderr, fprintf(stderr, "%s: ", prefix), sentence);
		if (remedy)
			print_paragraph(stderr, fprintf(stderr, "  "), remedy);
	}
}
