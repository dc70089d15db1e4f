/*
 * Books one thread's time to its open regions. It does no I/O.
 *
 * Two markers in a row give the wall time, CPU time, faults and switches of the stretch between
 * them exactly. If the thread never blocked in it, the rest of its time was a wait for a CPU. If it
 * did, looks from outside say what for.
 */
#pragma once

#include "agent/analyses/regions/region_accounts.h"
#include "agent/analyses/regions/thread_sight.h"

struct blocked_stretch {
	uint32_t account; /* or NO_INDEX */
	int64_t blocked_ns;
};

/* Set the first two members, and leave the rest zero. */
struct marked_thread {
	struct region_accounts *accounts; /* borrowed */
	uint32_t number;		  /* its `thread` in those */

	VECTOR(struct region_call) calls;
	struct thread_stamp last; /* where the open stretch began; all zeros before the first */
	bool is_paused;		  /* that stretch is Perfboard's, and no region's */
	int64_t paused_ns;	  /* in all; the caller may take it */

	/* Of the open stretch. */
	bool was_seen;
	struct thread_sight sight; /* the latest */
	int64_t seen_ns[REASON_COUNT];
	int64_t open_delay_ns;

	/* Since the latest look. */
	bool knows_queued;
	int64_t queued_ns;
	int64_t explained_delay_ns;
	VECTOR(struct blocked_stretch) blocked;

	/* Since its counters were last read: the fewest calls that were open, and its running time.
	 */
	size_t lowest_depth;
	int64_t unread_ns;
};

/* The account that gets its time now, or NO_INDEX. */
uint32_t marked_thread_account(const struct marked_thread *thread);

/*
 * Books the stretch that a marker ends. Nothing before `from_ns` counts. Returns false for a marker
 * that cannot follow the earlier ones.
 */
bool marked_thread_reach(struct marked_thread *thread, const struct marker *marker,
			 int64_t from_ns);

/* Then begins or ends its region. `was_read` says whether the counters were read in between. */
void marked_thread_pass(struct marked_thread *thread, const struct marker *marker, int64_t from_ns,
			bool was_read);

/* For a look that stands for `weight_ns`. With `is_in_stretch`, no marker came while it lasted. */
void marked_thread_see(struct marked_thread *thread, const struct thread_sight *sight,
		       int64_t weight_ns, bool is_in_stretch, int64_t from_ns);

/* Before a cut, and before the figures are copied for one. */
void marked_thread_catch_up(struct marked_thread *thread, struct recording_window window);

/*
 * Adds to `figures`, which are the accounts' or a copy of them, what its open regions would have if
 * they ended at the window's end. Returns how many calls that cuts short.
 */
size_t marked_thread_cut(const struct marked_thread *thread, struct recording_window window,
			 struct region_figure_list *figures);

void marked_thread_deinit(struct marked_thread *thread);
DEFINE_AUTO_DEINIT(marked_thread)
