/* Sets a wait analysis against the kernel's own counts, and says what it lacks. */
#pragma once

#include "agent/analyses/wait/wait_harvest.h"
#include "agent/recorder/control.h"

struct wait_tally {
	struct wait_counts counts;
	uint64_t sample_count;
};

void wait_tally_add(struct wait_tally *tally, const struct wait_harvest *harvest);

/* Adds to the `quality` fact and the warnings. `report` is of all executions together. */
void wait_quality_write(const struct wait_tally *tally, const struct sampling_plan *plan,
			const struct execution_report *report, json_t *quality, json_t *warnings);
