/* What is counted in regions besides what the markers read themselves. */
#pragma once

#include "agent/analyses/counters/count_plan.h"

enum {
	STALL_CYCLES,
	STALL_STALLED_CYCLES,
	STALL_SLOT_COUNT
};

/* Set the first member, and leave the rest zero. Its slots are the task's, and then the stalls'. */
struct region_events {
	const struct count_plan *task; /* of a counters analysis, borrowed; else NULL */

	bool is_ready;
	struct count_plan user_mode; /* a shallow copy of the task's */
	struct count_plan stalls;
	struct count_group stall_group;
	char *stall_lack; /* why memory stalls cannot be counted, or NULL */
};

/* Tries the events for memory stalls. `directory` is as for an event_catalog. */
void region_events_prepare(struct region_events *events, const char *directory);
void region_events_deinit(struct region_events *events);

static inline size_t region_events_task_slots(const struct region_events *events)
{
	return events->task ? events->task->slots.count : 0;
}

/* Whether markers read it themselves, as they do the CPU clock, faults and switches. */
bool region_event_is_stamped(const struct counted_event *event);

/* Whether it has to be read from outside the thread, and can be. */
bool region_event_needs_counter(const struct counted_event *event);

/* Whether threads are to wait at their markers while their counters are read. */
bool region_events_want_pauses(const struct region_events *events);
