#include "core/query/columns/column_choice.h"

#include <string.h>
#include <strings.h>

#include "core/base/name_list.h"

enum {
	CHOICE_LIMIT_BYTES = 8192
};

/* What speaks for showing a ratio. Each outweighs all that come before it. */
enum merit {
	MERIT_HIGH = 1,
	MERIT_WEIGHED = 2,
	MERIT_CLASSIC = 4,
	BEST_MERIT = MERIT_HIGH | MERIT_WEIGHED | MERIT_CLASSIC
};

static int merit_of(const struct sheet *sheet, uint32_t column)
{
	const struct ratio_column *ratio = columns_ratio(&sheet->columns, column);
	const struct derived_metric *metric = ratio->metric;
	int merit = 0;

	if (text_equals(metric->name, "ipc") ||
	    (text_equals(metric->unit, "share") && text_equals(metric->better, "lower")))
		merit |= MERIT_CLASSIC;
	if (sheet_cell(sheet, sheet->totals, column).value >= metric->high)
		merit |= MERIT_HIGH;
	for (size_t i = 0; i < ratio_event_count(ratio); i++)
		merit |= ratio->events[i] == sheet->columns.weighed ? MERIT_WEIGHED : 0;
	return merit;
}

static void show_if_it_fits(struct columns *columns, uint32_t column, size_t *room)
{
	const struct ratio_column *ratio = columns_ratio(columns, column);
	size_t needed = !columns_is_shown(columns, column);

	for (size_t i = 0; ratio && i < ratio_event_count(ratio); i++)
		needed += !columns_is_shown(columns, ratio->events[i]);
	if (needed > *room)
		return;
	*room -= needed;
	columns_show(columns, column);
}

static void show_what_fits(struct sheet *sheet, size_t room)
{
	struct columns *columns = &sheet->columns;
	uint32_t first_ratio = (uint32_t)columns->events.count;

	if (first_ratio && columns->weighed != NO_INDEX)
		columns_show(columns, columns->weighed);
	for (int merit = BEST_MERIT; merit >= 0; merit--) {
		for (uint32_t i = first_ratio; i < columns_count(columns); i++) {
			if (merit_of(sheet, i) == merit)
				show_if_it_fits(columns, i, &room);
		}
	}
	for (uint32_t i = 0; i < first_ratio; i++)
		show_if_it_fits(columns, i, &room);
}

static struct error *unknown_column(const struct columns *columns, const char *name)
{
	AUTO_FREE char *choices = columns_list(columns);
	struct error *error =
		error_create(ERROR_INVALID, "Only a run with several events has columns.",
			     "The run has no column \"%.80s\"", name);

	if (*choices)
		error = error_with_remedy(error, "Choose all, none, auto, or some of: %s.",
					  choices);
	return error_with_field(error, "columns");
}

struct error *sheet_choose_columns(struct sheet *sheet, const char *text, size_t room)
{
	struct columns *columns = &sheet->columns;
	AUTO(text_list) struct text_list names = {0};

	if (text && strlen(text) > CHOICE_LIMIT_BYTES)
		return unknown_column(columns, text);
	name_list_parse(text && *text ? text : "all", &names);
	VECTOR_EACH(name, &names) {
		uint32_t column = columns_find(columns, *name);

		if (column != NO_INDEX) {
			columns_show(columns, column);
		} else if (strcasecmp(*name, "auto") == 0) {
			show_what_fits(sheet, room);
		} else if (strcasecmp(*name, "all") == 0) {
			for (uint32_t i = 0; i < columns_count(columns); i++)
				columns_show(columns, i);
		} else if (strcasecmp(*name, "none") != 0) {
			return unknown_column(columns, *name);
		}
	}
	return NULL;
}
