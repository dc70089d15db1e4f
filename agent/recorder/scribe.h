/*
 * Stands in for the recorder in a run without samples. It turns the supervisor's reports and
 * counts, and the program's markers, into batches.
 */
#pragma once

#include "agent/analyses/counters/count_plan.h"
#include "agent/analyses/regions/marker_channel.h"

struct scribe_setup {
	json_t *facts;
	const struct account *account;
	const struct marker_channel *markers;
	const struct count_plan *counts; /* NULL in a system analysis */
};

/* For child_start(), with a struct scribe_setup. The channel carries the messages of control.h. */
void scribe_run(int channel_fd, const void *argument);
