/* The events that a simulation gives, under perf's names, and which of them a task is about. */
#pragma once

#include "agent/analyses/simulate/dump.h"
#include "agent/analyses/simulate/geometry.h"
#include "core/profile/task_spec.h"

struct simulated_event {
	const char *name;
	unsigned costs; /* a bit for each enum cost that it adds up */
	int cache;	/* the enum cache_role that it depends on, or -1 */
	const char *note;
};

enum {
	SIMULATED_EVENT_COUNT = 14
};

extern const struct simulated_event simulated_events[SIMULATED_EVENT_COUNT];

int64_t simulated_event_value(const struct simulated_event *event, const struct costs *costs);

/* What its figure rests on, and leaves out. The caller frees it. */
char *simulated_event_note(const struct simulated_event *event, const struct geometry *geometry);

/* By any of perf's spellings; NULL for an event that is not simulated. */
const struct simulated_event *simulated_event_find(const char *name);

/* Why an event that is not simulated has no value. */
const char *unsimulated_event_reason(const char *name);

/* The event that a metric is about, which is its misses; NULL unless all of its are simulated. */
const struct simulated_event *simulated_metric_subject(const json_t *metric);

/* Refuses a task whose chosen events cannot be had. `metrics` is as job_define_metrics() gives. */
struct error *simulated_events_check(const struct task_spec *spec, const json_t *metrics);

/* The event that the run opens on. */
const struct simulated_event *simulated_event_foremost(const struct task_spec *spec,
						       const json_t *metrics);
