#include "agent/analyses/simulate/totals.h"

static void add_count(struct profile *profile, const char *name, uint32_t thread,
		      enum value_source source, int64_t value, const char *note)
{
	const struct event_count row = {
		.execution = (uint32_t)profile->executions.count - 1,
		.event = profile_intern(profile, name),
		.thread = thread,
		.unit = profile_intern(profile, text_ends_with(name, "-clock") ? "ns" : "count"),
		.source = source,
		.note = profile_intern(profile, note),
		.value = value,
		.coverage = source == SOURCE_SIMULATED,
	};

	VECTOR_PUSH(&profile->event_counts, row);
	if (thread == NO_INDEX)
		VECTOR_PUSH(&profile->counters, (struct counter){row.execution, row.event, row.unit,
								 source, row.note, value});
}

static void add_simulated(struct profile *profile, uint32_t thread, const struct costs *costs,
			  const struct geometry *geometry)
{
	for (size_t i = 0; i < SIMULATED_EVENT_COUNT; i++) {
		const struct simulated_event *event = &simulated_events[i];
		AUTO_FREE char *note = simulated_event_note(event, geometry);

		add_count(profile, event->name, thread, SOURCE_SIMULATED,
			  simulated_event_value(event, costs), note);
	}
}

static void add_unavailable(struct profile *profile)
{
	const json_t *events =
		json_object_get(json_object_get(profile->facts, "metrics"), "events");
	bool has_cycles = false;

	for (size_t i = 0; i < json_array_size(events); i++) {
		const char *name = json_get_text(json_array_get(events, i), "name");

		has_cycles |= text_equals(name, "cycles");
		if (!simulated_event_find(name))
			add_count(profile, name, NO_INDEX, SOURCE_UNAVAILABLE, 0,
				  unsimulated_event_reason(name));
	}
	if (!has_cycles)
		add_count(profile, "cycles", NO_INDEX, SOURCE_UNAVAILABLE, 0,
			  unsimulated_event_reason("cycles"));
}

static void drop_latest(struct profile *profile, struct batch_encoder *encoder)
{
	uint32_t latest = (uint32_t)profile->executions.count - 1;

	while (profile->event_counts.count &&
	       VECTOR_LAST(&profile->event_counts).execution == latest)
		profile->event_counts.count--;
	while (profile->counters.count && VECTOR_LAST(&profile->counters).execution == latest)
		profile->counters.count--;
	batch_restate(encoder, TABLE_EVENT_COUNTS, profile->event_counts.count);
	batch_restate(encoder, TABLE_COUNTERS, profile->counters.count);
}

void totals_write(const struct tally *tally, const struct geometry *geometry,
		  struct batch_encoder *encoder)
{
	struct profile *profile = tally->profile;
	uint32_t first = (uint32_t)tally->threads.count;
	struct costs whole = {0};

	while (first &&
	       profile->threads.items[first - 1].execution + 1 == profile->executions.count)
		costs_add(&whole, &tally->threads.items[--first]);
	/* Before its first dump nothing is known, which is not the same as zero. */
	if (first == tally->threads.count)
		return;
	drop_latest(profile, encoder);
	add_simulated(profile, NO_INDEX, &whole, geometry);
	add_unavailable(profile);
	for (uint32_t thread = first; thread < tally->threads.count; thread++)
		add_simulated(profile, thread, &tally->threads.items[thread], geometry);
}
