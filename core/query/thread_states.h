/* How the threads of a wait run spent their lives: running, runnable or blocked. */
#pragma once

#include "core/query/weighing.h"

struct thread_times {
	double lifetime_ns;
	double running_ns;
	double runnable_ns;
	double blocked_ns;
	double unknown_ns; /* the rest of the lifetime */
	double idle_ns;	   /* a part of blocked_ns */
	double delays;	   /* how many waits for a CPU */
	double longest_delay_ns;
};

void thread_times_add(struct thread_times *sum, const struct thread_times *part);

/*
 * For each member of the grouping by thread, under the filter's execution, threads and range of
 * time. The run must have waits. The caller frees them.
 */
struct thread_times *thread_times_find(const struct filter *filter);

/*
 * How many waits a sample adds to the filter's range. One that goes on from before it counts, or
 * a mean could be longer than the range.
 */
double filter_count_waits(const struct filter *filter, const struct sample *wait);
