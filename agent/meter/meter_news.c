#include "agent/meter/meter_news.h"

#include "agent/recorder/control.h"

static uint32_t intern_member(struct profile *profile, const json_t *object, const char *member)
{
	return profile_intern(profile, json_get_text(object, member));
}

static void apply_series(const json_t *json, struct profile *profile, struct batch_encoder *encoder)
{
	size_t row = (size_t)json_get_integer(json, "row");

	if (row >= profile->series.count)
		VECTOR_RESIZE(&profile->series, row + 1);
	profile->series.items[row] = (struct series){
		.name = intern_member(profile, json, "name"),
		.subject = intern_member(profile, json, "subject"),
		.unit = intern_member(profile, json, "unit"),
		.kind = (uint32_t)json_get_integer(json, "kind"),
		.source = (uint32_t)json_get_integer(json, "source"),
		.note = intern_member(profile, json, "note"),
	};
	batch_restate(encoder, TABLE_SERIES, row);
}

/* Counters are in order of execution, and this one is the latest. */
static size_t find_counter(const struct profile *profile, uint32_t execution, uint32_t name)
{
	const struct counter *counters = profile->counters.items;

	for (size_t row = profile->counters.count; row-- > 0;) {
		if (counters[row].execution != execution)
			break;
		if (counters[row].name == name)
			return row;
	}
	return profile->counters.count;
}

static void apply_counters(json_t *counters, uint32_t execution, struct profile *profile)
{
	const char *name;
	json_t *json;

	json_object_foreach(counters, name, json) {
		const struct counter counter = {
			.execution = execution,
			.name = profile_intern(profile, name),
			.unit = intern_member(profile, json, "unit"),
			.source = (uint32_t)json_get_integer(json, "source"),
			.note = intern_member(profile, json, "note"),
			.value = json_get_integer(json, "value"),
		};
		size_t row = find_counter(profile, execution, counter.name);

		if (row == profile->counters.count)
			VECTOR_PUSH(&profile->counters, counter);
		else
			profile->counters.items[row] = counter;
	}
}

static void replace_processes(struct cursor *payload, uint32_t execution, struct profile *profile,
			      struct batch_encoder *encoder)
{
	while (profile->processes.count && VECTOR_LAST(&profile->processes).execution == execution)
		profile->processes.count--;
	batch_restate(encoder, TABLE_PROCESSES, profile->processes.count);
	while (payload->left) {
		struct process_use process = CURSOR_READ(payload, struct process_use);

		process.name = profile_intern(profile, cursor_string(payload));
		process.account = profile_intern(profile, cursor_string(payload));
		VECTOR_PUSH(&profile->processes, process);
	}
}

void meter_news_apply(const struct message *report, struct profile *profile,
		      struct batch_encoder *encoder)
{
	struct cursor payload = cursor_over(report->payload.bytes, report->payload.size);
	uint32_t execution = CURSOR_READ(&payload, struct execution_report).index;
	struct cursor readings = cursor_sized(&payload);
	const json_t *series = json_object_get(report->header, "series");

	for (size_t i = 0; i < json_array_size(series); i++)
		apply_series(json_array_get(series, i), profile, encoder);
	while (readings.left)
		VECTOR_PUSH(&profile->readings, CURSOR_READ(&readings, struct series_reading));
	apply_counters(json_object_get(report->header, "counters"), execution, profile);
	json_object_update(profile->facts, json_object_get(report->header, "facts"));
	if (payload.left)
		replace_processes(&payload, execution, profile, encoder);
}

static int compare_readings(const void *left_pointer, const void *right_pointer)
{
	const struct series_reading *left = left_pointer;
	const struct series_reading *right = right_pointer;

	if (left->series != right->series)
		return COMPARE(left->series, right->series);
	if (left->execution != right->execution)
		return COMPARE(left->execution, right->execution);
	if (left->time_ns != right->time_ns)
		return COMPARE(left->time_ns, right->time_ns);
	return COMPARE(right->interval_ns, left->interval_ns);
}

void meter_news_sort_readings(struct profile *profile)
{
	VECTOR_SORT(&profile->readings, compare_readings);
}
