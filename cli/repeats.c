#include "cli/repeats.h"

#include <inttypes.h>

#include "cli/results.h"
#include "core/query/figures.h"

static void print_figure(const char *label, const json_t *figure)
{
	const char *unit = json_get_text(figure, "unit");

	if (json_get_integer(figure, "count") < 2)
		return;

	AUTO_FREE char *mean = results_value(figure, "mean", unit);
	AUTO_FREE char *deviation = results_value(figure, "deviation", unit);
	AUTO_FREE char *minimum = results_value(figure, "minimum", unit);
	AUTO_FREE char *maximum = results_value(figure, "maximum", unit);

	results_print_field(label, "%s %s, standard deviation %s, from %s to %s", mean,
			    json_get_text(figure, "name"), deviation, minimum, maximum);
}

static void print_repeats(const json_t *repeats, const char *metric, bool is_selection)
{
	const json_t *figures = json_object_get(repeats, "figures");
	size_t started = json_array_size(json_object_get(repeats, "executions"));

	results_print_field(
		"Repeats", "%" PRId64 " of %" PRId64 " finished; %s add up %zu execution%s",
		json_get_integer(repeats, "finished"), json_get_integer(repeats, "planned"),
		is_selection ? "the times" : "times, samples and costs", started,
		started == 1 ? "" : "s");
	print_figure("Mean", figures_find(figures, "elapsed"));
	print_figure("", figures_find(figures, metric));
}

void repeats_print_header(const json_t *summary, bool is_selection)
{
	const json_t *repeats = json_object_get(summary, "repeats");
	const json_t *work = json_object_get(summary, "work");

	if (json_is_object(repeats))
		print_repeats(repeats, json_get_text(json_object_get(summary, "metric"), "name"),
			      is_selection);
	if (json_is_object(work))
		results_print_field("Work", "%.15g %s%s", json_get_number(work, "count"),
				    json_get_text(work, "unit"),
				    json_is_object(repeats) ? " in each execution" : "");
}
