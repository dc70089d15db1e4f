/* A run's waits, added up by reason, lock, system call, call site and thread. */
#pragma once

#include "core/query/thread_states.h"

struct wait_sum {
	double total_ns; /* without idle waits, unless the selection includes them */
	double idle_ns;	 /* whether or not the total has them */
	double waits;	 /* how many the total has, in whole or in part */
	double longest_ns;
};

/* One line that waited, for one reason; see call_sites.h. */
struct wait_site {
	struct wait_sum sum;
	uint32_t frame;	  /* of the weighing's profile */
	uint32_t syscall; /* a string, if all its waits are in that system call; or 0 */
	enum wait_reason reason;
};

/* The waits for one reason, for one lock or in one system call; or all. */
struct wait_group {
	const char *name; /* borrowed; NULL for all, and for locks that have none */
	struct wait_sum sum;
	double reasons_ns[REASON_COUNT]; /* the parts of the total */
	enum wait_reason reason;	 /* the largest */
	uint32_t member;		 /* one that it has; see labels.h */
	size_t threads;			 /* how many have a part in the total */
	VECTOR(struct wait_site) sites;	 /* by falling total, and none without one */
};

/* By falling total. Some may be wholly idle. */
typedef VECTOR(struct wait_group) wait_group_list;

struct waiting_thread {
	uint32_t member; /* see groupings.h */
	struct wait_sum sum;
	double reasons_ns[REASON_COUNT];
	struct thread_times times;
};

struct waits {
	struct weighing weighing; /* by wait-time */
	bool is_known;		  /* false for a run of another analysis, which has nothing below */
	struct wait_group all;
	wait_group_list reasons;
	wait_group_list locks; /* only waits whose reason is a lock */
	wait_group_list syscalls;
	VECTOR(struct waiting_thread) threads; /* by falling total */
	struct thread_times times;	       /* of them all */
};

/* The selection's metric does not count. Needs deinit even if it fails. */
struct error *waits_init(struct waits *waits, const struct profile *profile,
			 const struct selection *selection);
void waits_deinit(struct waits *waits);
DEFINE_AUTO_DEINIT(waits)
