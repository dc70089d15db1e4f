/* The messages between a supervisor and its recorder. Both are one program, so structs can pass. */
#pragma once

#include "agent/perf/event_set.h"
#include "core/profile/profile.h"

/* To the recorder, after a snapshot of each process that is running already. */
#define RECORDER_BEGIN "begin"

/*
 * From the recorder, in answer: it now reads the rings. And again after each execution but the
 * last: it has read and named all of that, and takes further samples as the next one's.
 */
#define RECORDER_READY "ready"

/* From the recorder: {"samples"}, with a batch as the payload. */
#define RECORDER_BATCH "batch"

/* From the recorder, as its last message: {}, or {"error"}. */
#define RECORDER_DONE "done"

/*
 * To the recorder: {"warnings"}, with a struct execution_report as the payload, and after both what
 * meter_log_flush() adds. An execution's first one says that it has started, and its last has an
 * ending or `is_last`. In a wait analysis of a cgroup, the first with a `watched_from_ns` also has
 * {"members"}, the ids of the cgroup's processes.
 */
#define RECORDER_REPORT "report"

struct execution_report {
	uint32_t index;	  /* of the execution */
	bool is_last;	  /* no report follows */
	int64_t start_ns; /* CLOCK_MONOTONIC, at the end of any delay */

	/* On the same clock: while every event was on. Each is 0 until then. */
	int64_t watched_from_ns;
	int64_t watched_to_ns;

	struct execution execution;
	struct event_total totals[EVENT_ROLE_COUNT];
	int64_t supervisor_cpu_ns;

	/* Of the whole machine, and only in an execution's last report. */
	int64_t steal_ns;
	int64_t machine_busy_ns;
};

/* Whether the report ends an execution after which another comes. */
static inline bool report_awaits_next(const struct execution_report *report)
{
	return report->execution.ending != ENDING_NONE && !report->is_last;
}
