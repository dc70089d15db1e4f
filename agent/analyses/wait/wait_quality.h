/* Sets a wait analysis against the kernel's own counts, and says what it lacks. */
#pragma once

#include "agent/analyses/wait/wait_harvest.h"
#include "agent/recorder/control.h"

struct wait_tally {
	struct wait_counts counts;
	uint64_t sample_count;
};

void wait_tally_add(struct wait_tally *tally, const struct wait_harvest *harvest);

/* In each of these, `report` is of all executions together. */

/* Records of switches and wake-ups, and samples of switches. */
uint64_t wait_quality_lost(const struct wait_tally *tally, const struct execution_report *report);

/* The member `waits` of the `quality` fact. */
json_t *wait_quality_fact(const struct wait_tally *tally, const struct execution_report *report);

void wait_quality_warn(const struct wait_tally *tally, const struct sampling_plan *plan,
		       const struct execution_report *report, json_t *warnings);
