/* A look at a thread between two of its markers, through /proc. It does not disturb the thread. */
#pragma once

#include "agent/analyses/regions/marker_log.h"
#include "core/profile/waiting.h"

enum sight_detail {
	SIGHT_OF_SWITCHES = 1,
	SIGHT_OF_REASON = 2,
};

struct thread_sight {
	struct thread_stamp stamp; /* the CPU time of one that runs is behind by up to a tick */
	bool has_switches;
	int64_t queued_ns; /* in all its finished waits for a CPU, or -1 */
	bool is_blocked;
	enum wait_reason reason;
};

enum sight_outcome {
	SIGHT_TAKEN,
	SIGHT_MISSED,	 /* it is gone, or hidden */
	SIGHT_OF_CORPSE, /* it has ended, and is not yet reaped */
};

/* `details` is of enum sight_detail. */
enum sight_outcome thread_sight_take(uint32_t pid, uint32_t tid, unsigned details,
				     struct thread_sight *out);

/* It needs no /proc, and so holds for threads that are hidden there. */
bool thread_is_gone(uint32_t pid, uint32_t tid);
