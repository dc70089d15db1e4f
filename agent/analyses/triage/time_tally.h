/*
 * Sums up what looks at threads have shown. How long a thread was blocked is what the scheduler's
 * books leave of its time; what for, and whether all were blocked at once, is sampled. No I/O here.
 */
#pragma once

#include "agent/waiting/wait_cause.h"

/* What a blocked thread waits for. */
struct blockage {
	struct wait_cause cause;
	bool has_timeout; /* of a futex */
};

/* One thread's time off the run queue that has no reason yet. All zeros is a new thread's. */
struct thread_account {
	int64_t unsettled_ns; /* negative if too much was settled */
	int64_t blocked_ns;   /* in the present interval */
	bool may_have_blocked;
	bool has_cause;
	struct blockage blockage; /* the last that was seen */
};

/* Of the present interval, which is the time between two readings. */
struct interval_times {
	int64_t blocked_ns[REASON_COUNT];
	int64_t idle_ns[REASON_COUNT];
	int64_t stalled_ns[REASON_COUNT];
};

struct time_tally {
	/* Since the execution began, of the threads that were seen. */
	int64_t running_ns;
	int64_t queued_ns;
	int64_t sampled_ready_ns; /* running or queued, also of threads too short to follow */
	int64_t largest_look_ns;  /* the most that one look added to that */
	int64_t voluntary_switches;
	int64_t involuntary_switches;

	struct interval_times interval;
	int64_t looks;
	int64_t busy_ns;	  /* in which looks found a thread ready */
	int64_t busy_thread_ns;	  /* the same, once for each such thread */
	bool has_witness;	  /* a thread that lived through the interval */
	int64_t least_blocked_ns; /* among those */

	/* Of the present look. Only the blocked threads of the most telling rank are counted. */
	struct {
		int64_t ready;
		int rank;
		int64_t blocked;
		int64_t blocked_by_reason[REASON_COUNT];
	} census;
};

/* A look counts each living thread with one of these two, and then ends. */
void time_tally_count_ready(struct time_tally *tally);
void time_tally_count_blocked(struct time_tally *tally, struct thread_account *account,
			      struct blockage blockage);
void time_tally_end_look(struct time_tally *tally, int64_t since_last_ns);

/* Gives a thread's unsettled time to its last cause, if it can have been blocked. */
void time_tally_settle(struct time_tally *tally, struct thread_account *account);

/* For each living thread, before the interval is taken. */
void time_tally_close_account(struct time_tally *tally, struct thread_account *account,
			      bool lived_through);

/* An interval by the kernel's books. */
struct interval_books {
	int64_t length_ns;
	int64_t ready_ns; /* the threads' time running or queued */
	bool is_whole;	  /* few threads were missed, whose time in the queue is not in that */
};

/* Ends the interval. */
struct interval_times time_tally_take_interval(struct time_tally *tally,
					       struct interval_books books);
