/* Where the time went: a run's elapsed time, divided by what held it up. See docs/triage.md. */
#pragma once

#include "core/findings/triage_figures.h"

enum time_part {
	PART_USER,
	PART_KERNEL,
	PART_CROWDED, /* waiting for a CPU that others had */
	PART_THROTTLED,
	PART_STOLEN,
	PART_BLOCKED, /* plus an enum wait_reason */
	PART_IDLE = PART_BLOCKED + REASON_COUNT,
	PART_UNKNOWN,
	PART_COUNT
};

struct time_division {
	double whole_ns; /* the elapsed time; of a target that is some CPUs, the time of them all */
	double ns[PART_COUNT]; /* they add up to the whole */
	enum value_source sources[PART_COUNT];

	double stalled_ns;
	double others_ns;    /* the CPU time of others but Perfboard; NAN if it is not known */
	double own_queue_ns; /* thread time spent waiting for the target's own threads */
};

/* The figures have an elapsed time and CPU times. */
void time_divide(const struct profile *profile, const struct triage_figures *figures,
		 struct time_division *division);

/* The share of the parts from `first` to `last`. */
double time_share(const struct time_division *division, size_t first, size_t last);

/* Thread time for a reason, over all phases. */
double time_blocked_ns(const struct triage_figures *figures, size_t reason);
