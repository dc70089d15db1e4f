#include "cli/column_cells.h"

#include "cli/results.h"
#include "core/base/buffer.h"
#include "core/metrics/metric_set.h"

struct flag column_cells_flag(const char **value)
{
	return (struct flag){"columns", 0, "NAMES",
			     "Of a run with several events: which events and ratios to show, or "
			     "all, none or auto. By default, text has those that fit.",
			     value};
}

static bool is_weighed(const json_t *result, const json_t *column)
{
	return text_equals(json_get_text(column, "name"),
			   json_get_text(json_object_get(result, "metric"), "name"));
}

json_t *column_cells_beside(const json_t *result)
{
	json_t *beside = json_array();
	json_t *column;
	size_t index;

	json_array_foreach(json_object_get(result, "columns"), index, column) {
		if (json_get_bool(column, "shown") && !is_weighed(result, column))
			json_array_append(beside, column);
	}
	return beside;
}

/* A unit in words is left to the legend. */
static bool is_in_words(const char *unit)
{
	static const char *const symbols[] = {"share", "ratio", "count", "ns", "bytes"};

	return text_index(unit, symbols, ARRAY_LENGTH(symbols)) < 0;
}

static char *cell_text(const json_t *column, const json_t *cell)
{
	const char *state = json_get_text(cell, "state");
	const char *unit = json_get_text(column, "unit");

	if (!cell)
		return text_copy("");
	if (!json_is_number(json_object_get(cell, "value")))
		return text_copy(text_equals(state, "withheld") ? "?" : "-");

	AUTO_FREE char *value = derived_metric_format(json_get_number(cell, "value"),
						      is_in_words(unit) ? "ratio" : unit);

	return text_format("%s%s", text_equals(state, "rough") ? "~" : "", value);
}

char *column_cell_text(const json_t *column, const json_t *holder)
{
	return cell_text(column, json_object_get(json_object_get(holder, "values"),
						 json_get_text(column, "name")));
}

static void print_column(const json_t *column)
{
	const char *formula = json_get_text(column, "formula");
	const char *source = json_get_text(column, "source");
	const char *unit = json_get_text(column, "unit");
	AUTO_FREE char *total = cell_text(column, json_object_get(column, "total"));

	if (formula)
		results_print_field("Ratio", "%s = %s: %s%s%s in all (%s)",
				    json_get_text(column, "name"), formula, total,
				    is_in_words(unit) ? " " : "", is_in_words(unit) ? unit : "",
				    source);
	else if (text_equals(source, "estimated"))
		results_print_field("Estimated", "%s is scaled up, as the counters were shared",
				    json_get_text(column, "name"));
}

void column_cells_print_legend(const json_t *result)
{
	AUTO(buffer) struct buffer hidden = {0};
	bool has_sampled_ratios = false;
	const json_t *column;
	size_t index;

	if (json_array_size(json_object_get(result, "columns")) == 0)
		return;
	putchar('\n');
	results_print_field("Columns",
			    "Self, total and shares are of %s. Other columns are self too.",
			    json_get_text(json_object_get(result, "metric"), "name"));
	json_array_foreach(json_object_get(result, "columns"), index, column) {
		const char *state = json_get_text(json_object_get(column, "total"), "state");

		if (json_get_bool(column, "shown")) {
			print_column(column);
			has_sampled_ratios |= state && !text_equals(state, "exact") &&
					      !text_equals(state, "undefined");
		} else if (!is_weighed(result, column)) {
			buffer_format(&hidden, "%s%s", hidden.size ? ", " : "",
				      json_get_text(column, "name"));
		}
	}
	if (has_sampled_ratios)
		results_print_field("Marks",
				    "Ratios are from samples: ~ is rough, and ? has too few.");
	if (hidden.size)
		results_print_field("More", "--columns takes all, or %s", buffer_text(&hidden));
}
