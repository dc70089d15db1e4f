/* When to look at a target next: often enough to tell its waits apart, and within a budget. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct pace {
	int64_t paid_at_ns; /* when the looks so far will have been earned */
	int64_t changed_at_ns;
	int64_t most_threads;
	int64_t allowance_ns; /* for getting to know them */
	unsigned short random[3];
};

struct look_outcome {
	int64_t time_ns;
	int64_t cost_ns;
	int64_t threads;
	double busy_cpus; /* that the target used since the look before */
	bool found_change;
	bool found_ready; /* a thread that runs or could */
};

/* At the start of an execution. */
void pace_restart(struct pace *pace, int64_t threads);

/* The time of the next look. It is random, so that a periodic program is not met in one phase. */
int64_t pace_next_look_ns(struct pace *pace, const struct look_outcome *outcome);

/* The next of the moments that all meters share, or a later one while looks are too costly. */
int64_t pace_next_reading_ns(const struct pace *pace, int64_t time_ns);
