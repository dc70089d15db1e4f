#include "core/query/columns/columns.h"

#include <string.h>
#include <strings.h>

#include "core/base/buffer.h"
#include "core/metrics/definitions.h"

/* The modes that all events of one ratio must have in common, as perf's modifiers say them. */
static const char *const modes[] = {"", "u", "k", "uk"};

static bool has_base(const struct columns *columns, uint32_t base)
{
	VECTOR_EACH(event, &columns->events) {
		if (event->scale.base == base)
			return true;
	}
	return false;
}

static void list_events(struct columns *columns, const struct weighing *weighing)
{
	const struct profile *profile = weighing->profile;

	for (uint32_t i = 0; i < profile->metrics.count; i++) {
		struct scale scale = scale_of_metric(profile, i);

		if (columns->events.count == EVENT_COLUMN_LIMIT)
			return;
		if (scale.source == SOURCE_UNAVAILABLE || scale.plus_base != NO_INDEX ||
		    has_base(columns, scale.base))
			continue;
		if (text_equals(scale.name, weighing->scale.name))
			columns->weighed = (uint32_t)columns->events.count;
		VECTOR_PUSH(&columns->events,
			    (struct event_column){scale.name, false, scale,
						  event_traits_of(profile, &scale)});
	}
}

/* Whether `name` is `event` in that mode, at whatever precision. */
static bool is_event_in_mode(const char *name, const char *event, const char *mode)
{
	if (!text_starts_with(name, event))
		return false;

	const char *modifiers = name + strlen(event);

	if (!*modifiers)
		return !*mode;
	if (*modifiers++ != ':' || !text_starts_with(modifiers, mode))
		return false;
	modifiers += strlen(mode);
	return !modifiers[strspn(modifiers, "p")];
}

static uint32_t find_event(const struct columns *columns, const char *event, const char *mode)
{
	bool is_clock = text_equals(event, "task-clock") || text_equals(event, "cpu-clock");

	for (uint32_t i = 0; i < columns->events.count; i++) {
		if (is_event_in_mode(columns->events.items[i].name,
				     is_clock ? CPU_TIME_METRIC : event, mode))
			return i;
	}
	return NO_INDEX;
}

static bool find_events(const struct columns *columns, struct ratio_column *ratio, const char *mode)
{
	for (size_t i = 0; i < ratio_event_count(ratio); i++) {
		ratio->events[i] =
			find_event(columns, ratio->metric->formula.events.items[i], mode);
		if (ratio->events[i] == NO_INDEX)
			return false;
	}
	return true;
}

static void list_ratios(struct columns *columns, const struct metric_set *set)
{
	VECTOR_EACH(metric, &set->metrics) {
		struct ratio_column ratio = {.name = metric->name, .metric = metric};
		bool has_events = false;

		/* A function has no elapsed time of its own. */
		if (metric->formula.uses_seconds || metric->formula.events.count < 2 ||
		    columns->ratios.count == RATIO_COLUMN_LIMIT ||
		    columns_find(columns, metric->name) != NO_INDEX ||
		    (set != &columns->of_run && metric_set_find(&columns->of_run, metric->name)))
			continue;
		for (size_t i = 0; i < ARRAY_LENGTH(modes) && !has_events; i++)
			has_events = find_events(columns, &ratio, modes[i]);
		if (has_events)
			VECTOR_PUSH(&columns->ratios, ratio);
	}
}

void columns_init(struct columns *columns, const struct weighing *weighing)
{
	AUTO_JSON json_t *generic = NULL;

	columns->weighed = NO_INDEX;
	if (weighing->filter.wait_metric == NO_INDEX)
		list_events(columns, weighing);
	if (columns->events.count < 2) {
		columns->events.count = 0;
		return;
	}
	error_destroy(metrics_define(&(struct metric_request){.wants_all = true}, &generic));
	metric_set_of_fact(&columns->of_run, json_object_get(weighing->profile->facts, "metrics"));
	metric_set_of_fact(&columns->generic, generic);
	list_ratios(columns, &columns->of_run);
	list_ratios(columns, &columns->generic);
}

void columns_deinit(struct columns *columns)
{
	vector_deinit(&columns->events);
	vector_deinit(&columns->ratios);
	metric_set_deinit(&columns->of_run);
	metric_set_deinit(&columns->generic);
}

const char *columns_name(const struct columns *columns, uint32_t column)
{
	const struct ratio_column *ratio = columns_ratio(columns, column);

	return ratio ? ratio->name : columns->events.items[column].name;
}

bool columns_is_shown(const struct columns *columns, uint32_t column)
{
	const struct ratio_column *ratio = columns_ratio(columns, column);

	return ratio ? ratio->is_shown : columns->events.items[column].is_shown;
}

void columns_show(struct columns *columns, uint32_t column)
{
	struct ratio_column *ratio = columns_ratio(columns, column);

	if (!ratio) {
		columns->events.items[column].is_shown = true;
		return;
	}
	/* A ratio says little without its counts. */
	ratio->is_shown = true;
	for (size_t i = 0; i < ratio_event_count(ratio); i++)
		columns->events.items[ratio->events[i]].is_shown = true;
}

uint32_t columns_find(const struct columns *columns, const char *name)
{
	for (uint32_t i = 0; i < columns_count(columns); i++) {
		if (strcasecmp(columns_name(columns, i), name) == 0)
			return i;
	}
	return NO_INDEX;
}

char *columns_list(const struct columns *columns)
{
	AUTO(buffer) struct buffer names = {0};

	for (uint32_t i = 0; i < columns_count(columns); i++)
		buffer_format(&names, "%s%.100s", i ? ", " : "", columns_name(columns, i));
	return text_copy(buffer_text(&names));
}
