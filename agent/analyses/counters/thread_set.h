/*
 * Counts for each thread. An inherited counter has only the sum of a family, so each thread also
 * gets counters of its own, as soon as the kernel tells of it.
 *
 * The kernel can tell an heir's counts as it ends (inherit_stat), but Linux 5.13 to 6.18 never do,
 * and none does for a thread that outlives the recording.
 */
#pragma once

#include "agent/analyses/counters/counted_thread.h"
#include "agent/analyses/counters/lineage.h"

struct thread_list {
	struct counted_thread **items;
	size_t count;
	size_t capacity;
};

struct thread_set {
	const struct count_plan *plan;
	const struct process_access *access;
	size_t kept_limit; /* of the threads that have ended, the busiest so many are kept */
	struct lineage lineage;
	struct thread_list live;
	struct map live_by_tid;
	struct thread_list ended;
	enum bank_start start; /* of counters that are opened now */
	bool has_newcomers;    /* in this execution */
	bool has_untried;

	/* A storm of threads gets only a share of a CPU. */
	int64_t allowance_ns;
	int64_t allowed_at_ns;
	int64_t rests_until_ns; /* 0 unless it rests */
};

void thread_set_init(struct thread_set *set, const struct count_plan *plan,
		     const struct process_access *access, size_t kept_limit);
void thread_set_deinit(struct thread_set *set);

/* Forgets every thread. */
void thread_set_clear(struct thread_set *set);

/* Adds a thread that was launched or attached to. It borrows `family`. */
void thread_set_add_root(struct thread_set *set, pid_t pid, pid_t tid, struct bank *family,
			 enum bank_start start);

/* Takes in the kernel's notices, and opens counters on new threads. */
void thread_set_follow(struct thread_set *set);

/* At the start of an execution. */
void thread_set_restart(struct thread_set *set);
void thread_set_switch(struct thread_set *set, bool is_on);

/* Reads them, and lists the `kept_limit` busiest that have counts. The list borrows them. */
void thread_set_list(struct thread_set *set, struct thread_list *out);
