/*
 * The recorder: one process for each run, which does all parsing, as the task's account.
 * Its main thread drains the rings and unwinds; a second one names and sends batches.
 */
#pragma once

#include "agent/analyses/regions/marker_channel.h"
#include "agent/perf/plan.h"
#include "agent/perf/ring_set.h"
#include "agent/process/account.h"

struct recorder_setup {
	const struct task_spec *task;
	const struct sampling_plan *plan;
	struct ring_set *rings;
	const struct account *account;
	const char *source_dir; /* or NULL */
	const char *symbol_dir; /* or NULL */
	const struct marker_channel *markers;
	json_t *facts;
	int opener_fd; /* for mapped_file_open() */
};

/* For child_start(), with a struct recorder_setup. The channel carries the messages of control.h.
 */
void recorder_run(int channel_fd, const void *argument);
