/* What stands beside the chosen metric in a run with several events: each of them, and ratios. */
#pragma once

#include "core/metrics/metric_set.h"
#include "core/query/event_traits.h"

enum {
	EVENT_COLUMN_LIMIT = 32,
	RATIO_COLUMN_LIMIT = 64,
};

struct event_column {
	const char *name;
	bool is_shown;
	struct scale scale;
	struct event_traits traits;
};

struct ratio_column {
	const char *name;
	bool is_shown;
	const struct derived_metric *metric;
	uint32_t events[FORMULA_EVENT_LIMIT]; /* the column of each of its formula's */
};

/* A column's number counts the events first. A run with one event has no columns. */
struct columns {
	VECTOR(struct event_column) events;
	VECTOR(struct ratio_column) ratios;
	uint32_t weighed; /* the event that self and total are of, or NO_INDEX */
	struct metric_set of_run;
	struct metric_set generic;
};

/* Fills zeroed columns, none of them shown. They borrow from the weighing's profile. */
void columns_init(struct columns *columns, const struct weighing *weighing);
void columns_deinit(struct columns *columns);

static inline size_t columns_count(const struct columns *columns)
{
	return columns->events.count + columns->ratios.count;
}

/* NULL for an event's number. */
static inline struct ratio_column *columns_ratio(const struct columns *columns, uint32_t column)
{
	return column < columns->events.count
		       ? NULL
		       : &columns->ratios.items[column - columns->events.count];
}

static inline size_t ratio_event_count(const struct ratio_column *ratio)
{
	return ratio->metric->formula.events.count;
}

const char *columns_name(const struct columns *columns, uint32_t column);
bool columns_is_shown(const struct columns *columns, uint32_t column);
void columns_show(struct columns *columns, uint32_t column);

/* By its name in any case, or NO_INDEX. */
uint32_t columns_find(const struct columns *columns, const char *name);

/* Their names with commas between. The caller frees it. */
char *columns_list(const struct columns *columns);
