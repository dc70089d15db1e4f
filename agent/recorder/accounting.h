/* Sets a recording's samples against the kernel's own counts: metrics, counters and warnings. */
#pragma once

#include "agent/analyses/wait/wait_quality.h"
#include "agent/recorder/harvest.h"

#define NO_COUNTER_NOTE "No hardware counter was free for it."
#define SCALED_NOTE_FORMAT "Scaled up from %.0f%% of the time, as the counters were shared. "

/* A counter that ran for less of the time than this was sharing the PMU. */
#define MULTIPLEXED_BELOW 0.99

struct accounting {
	const struct sampling_plan *plan;
	struct execution_report
		report; /* of all executions together, with the ending of the latest */
	struct execution_report earlier; /* the same, of those before the latest */
	struct record_tally tally;
	uint64_t sample_count; /* of the clock */
	int64_t sampled_weight;
	uint64_t event_sample_count;
	int64_t event_weights[SAMPLED_EVENT_LIMIT];
	struct wait_tally waits;
};

/* The metric that CPU samples weigh. cpu-time is this one, or is estimated from it. */
uint32_t accounting_sampled_metric(const struct sampling_plan *plan);

/* Takes in the latest report, and writes its execution's row and counters. */
void accounting_add_report(struct accounting *accounting, const struct execution_report *report,
			   struct profile *profile);

/* Replaces the profile's metrics and `quality` fact, and adds warnings. */
void accounting_write(const struct accounting *accounting, struct profile *profile,
		      json_t *warnings);
