/* The supervisor's side of a recording: the rings, the events and the recorder process. */
#pragma once

#include "agent/analyses/counters/counting.h"
#include "agent/analyses/regions/marker_channel.h"
#include "agent/analyses/simulate/simulation.h"
#include "agent/meter/meter.h"
#include "agent/process/child.h"
#include "agent/process/launch_plan.h"
#include "agent/recorder/control.h"

struct recording {
	struct sampling_plan plan;
	struct ring_set rings;
	struct event_set events;
	struct meter_set meters;
	struct child recorder;
	struct counting *counting; /* NULL unless the task only counts */
	struct simulation simulation;
	struct marker_channel markers;
	int opener_fd; /* -1 if there is none */
	json_t *warnings;
	json_t *members; /* for the next report, or NULL: see control.h */
	struct execution_report report;
	struct event_total
		counted_before[EVENT_ROLE_COUNT]; /* by these events, in earlier executions */
};

void recording_init(struct recording *recording);

/* Makes what a program needs before it is launched, and tells `job`, which it then borrows. */
struct error *recording_prepare(struct recording *recording, struct job *job);

/* Makes the rings, and starts a recorder on them. Events are then added to `events`. A task that
 * takes no samples has neither. */
struct error *recording_start(struct recording *recording, const struct job *job);

/* Waits until the recorder has taken in all that was sent to it, and reads the rings. */
struct error *recording_wait_until_ready(struct recording *recording, const struct job *job);

/* Starts the next execution's `report`. Events stay open only if `keeps_events`. */
void recording_next_execution(struct recording *recording, bool keeps_events);

/* Puts the events' present counts into `report`. */
void recording_read_counts(struct recording *recording);

/* Sends `report` to the recorder, with the warnings so far and the meters' news. */
void recording_send_report(struct recording *recording);

void recording_deinit(struct recording *recording);
