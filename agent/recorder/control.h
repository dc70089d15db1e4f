/* The messages between a supervisor and its recorder. Both are one program, so structs can pass. */
#pragma once

#include "agent/perf/event_set.h"
#include "core/profile/profile.h"

/* To the recorder, after a snapshot of each process that is running already. */
#define RECORDER_BEGIN "begin"

/* From the recorder, in answer: it now reads the rings. */
#define RECORDER_READY "ready"

/* From the recorder: {"samples"}, with a batch as the payload. */
#define RECORDER_BATCH "batch"

/* From the recorder, as its last message: {}, or {"error"}. */
#define RECORDER_DONE "done"

/*
 * To the recorder: {"warnings"}, with a struct execution_report as the payload. The first one says
 * that the program has started, and one with an ending is the last.
 */
#define RECORDER_REPORT "report"

struct execution_report {
	int64_t start_ns; /* CLOCK_MONOTONIC, at the end of any delay */
	struct execution execution;
	struct event_total totals[EVENT_ROLE_COUNT];
	int64_t supervisor_cpu_ns;

	/* Of the whole machine, and only in the last report. */
	int64_t steal_ns;
	int64_t machine_busy_ns;
};
