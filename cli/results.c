#include "cli/results.h"

#include <math.h>
#include <stdio.h>

#include "core/base/quantity.h"
#include "core/query/units.h"
#include "store/run_file.h"

enum {
	DEFAULT_TEXT_ROWS = 25,
	LABEL_WIDTH = 10
};

struct flag results_metric_flag(const char **value)
{
	return (struct flag){"metric", 0, "NAME",
			     "What to weigh samples by. The run's first by default.", value};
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
	json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	putchar('\n');
}

void results_print_field(const char *label, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = text_vformat(format, arguments);
	va_end(arguments);

	AUTO_FREE char *printable = text_printable(text);

	printf("%-*s %s\n", LABEL_WIDTH, label, printable);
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

void results_print_row_count(const json_t *result)
{
	size_t shown = json_array_size(json_object_get(result, "rows"));
	size_t count = (size_t)json_get_integer(result, "row_count");

	if (shown < count)
		printf("\n%zu of %zu rows; --limit 0 shows all.\n", shown, count);
}

void results_print_problems(const json_t *result, const char *prefix)
{
	const json_t *problems = json_object_get(json_object_get(result, "quality"), "problems");

	/* Where both streams reach one screen, warnings come last and stay in sight. */
	if (json_array_size(problems))
		fflush(stdout);
	for (size_t i = 0; i < json_array_size(problems); i++) {
		const json_t *problem = json_array_get(problems, i);
		const char *remedy = json_get_text(problem, "remedy");
		AUTO_FREE char *message = text_printable(json_get_text(problem, "message"));
		AUTO_FREE char *advice = text_printable(remedy ? remedy : "");

		fprintf(stderr, "%s%s: %s%s\n", i ? "" : "\n", prefix, message,
			text_ends_with(message, ".") ? "" : ".");
		if (*advice)
			fprintf(stderr, "  %s\n", advice);
	}
}
