/* A wait analysis's part of a harvest. Times are still CLOCK_MONOTONIC. */
#pragma once

#include "agent/waiting/denial.h"
#include "core/base/map.h"
#include "core/profile/profile.h"

/* The metrics of a wait run. */
enum {
	WAIT_RUN_WAIT_TIME,
	WAIT_RUN_WALL_TIME,
	WAIT_RUN_CPU_TIME,
};

struct sample_list {
	struct sample *items;
	size_t count;
	size_t capacity;
};

/* Where the time between a wake-up and the CPU is learnt from. */
enum delay_source {
	DELAYS_UNKNOWN,
	DELAYS_FROM_TOTALS, /* each thread's, in /proc */
	DELAYS_FROM_WAKEUPS,
};

/* Since the start of the recording. */
struct wait_counts {
	enum delay_source delay_source;
	uint64_t switches; /* off a CPU */
	uint64_t switch_samples;
	uint64_t lost_switches; /* by the kernel's notices, as is the next */
	uint64_t lost_switch_samples;
	uint64_t unseen_wakeups; /* whose wait for a CPU is in the blocked time */
	int64_t mean_delay_ns;	 /* of the waits for a CPU that were seen */
	int64_t known_ns;	 /* of the threads' lives */
	int64_t unknown_ns;
	int64_t wait_ns;
	int64_t unseen_ns;    /* of that, without a stack */
	int64_t estimated_ns; /* of that, with the stack of a like wait */
	int64_t unsampled_cpu_ns;
	struct denial_facts denial; /* the first look at a thread that was refused */
};

struct wait_harvest {
	/*
	 * The `labels` of a wait are still its clue. Those of CPU time have NO_INDEX. `cpu` holds
	 * the account of a marked region.
	 */
	struct sample_list samples;
	VECTOR(struct thread_time) thread_times;
	bool is_cut; /* with this harvest, waits that are still open have been told too */
	struct wait_counts counts;
};
