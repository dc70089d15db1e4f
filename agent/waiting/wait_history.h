/* The recent waits of one thread that came without a stack, and the looks that may give them one.
 */
#pragma once

#include "agent/analyses/wait/ledger.h"
#include "agent/waiting/resemblance.h"

struct glimpse {
	int64_t from_ns;
	int64_t to_ns;
	struct wait_identity identity;
	bool is_guess;
	bool is_of_stop;  /* which earlier looks may have taken for the call that it interrupted */
	bool needs_proof; /* that the thread did not run before `to_ns` */
};

/* Blocked time, by how it came to its stack. */
struct attribution_totals {
	int64_t seen_ns;
	int64_t estimated_ns;
	int64_t unseen_ns;
};

/* One stay off the CPU: a blocked span, and the spans that go on from it. */
struct noted_wait {
	int64_t from_ns;
	int64_t to_ns;
	int64_t work_ns; /* on a CPU, since the last one that was blocked */
	size_t span_count;
	struct wait_identity identity;
	bool is_estimated;
	bool was_blocked;
};

/* All zeros is empty. */
struct wait_history {
	struct ledger_spans spans;
	VECTOR(struct glimpse) glimpses;     /* oldest first */
	VECTOR(struct wait_traits) examples; /* the latest waits that were seen */
	struct noted_wait last;		     /* of those that were blocked and are settled */
	uint64_t settled_count;
};

struct settling {
	int64_t until_ns; /* waits that began later are kept, to be compared with those to come */
	bool may_estimate;
	struct ledger_spans *out;
	struct attribution_totals *totals;
};

/*
 * Moves spans out, with their sites where they have one. An estimated site has CLUE_ESTIMATED set.
 * No span that is added later may begin before one that is there now.
 */
void wait_history_settle(struct wait_history *history, struct settling settling);

void wait_history_deinit(struct wait_history *history);
DEFINE_AUTO_DEINIT(wait_history)
