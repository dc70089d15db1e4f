/* From what looks have gathered to the target's totals, each with what it leaves out. No I/O. */
#pragma once

#include "agent/analyses/triage/target_log.h"

/* Of the present execution. */
struct evidence {
	const struct target_watch *watch;
	struct time_tally tally;
	struct target_levels levels; /* at the last look */

	bool is_whole_machine;
	bool is_some_cpus;
	bool has_schedstat;
	bool has_lost_threads;
	bool has_denials;

	/* The CPU time by a cgroup's or the machine's books, where those are the target's. */
	bool has_outer_times;
	struct cpu_times outer_times;

	/* By the perf events, which miss no descendant, but count stolen time. 0 if not read. */
	int64_t event_clock_ns;

	/* Set if it began with the program, whose process had by then used this much. */
	bool is_from_launch;
	int64_t voluntary_switches_before;
	int64_t involuntary_switches_before;
	int64_t peak_before_bytes;

	int64_t most_resident_bytes; /* at any look */
	int64_t highest_mark_bytes;  /* of any one process */
};

/* Of the target's processes. */
int64_t evidence_cpu_ns(const struct evidence *evidence);

/* Whether the threads that were seen account for nearly all of the CPU time. */
bool evidence_covers_threads(const struct evidence *evidence);

/* As far as they can be placed in time. */
void appraise_amounts(const struct evidence *evidence, struct qualified amounts[AMOUNT_COUNT]);

/* Makes the switches exact, if the whole tree has been reaped. */
void appraise_final_switches(const struct evidence *evidence,
			     struct qualified amounts[AMOUNT_COUNT]);

struct qualified appraise_blocked_times(const struct evidence *evidence);
struct qualified appraise_peak(const struct evidence *evidence);
