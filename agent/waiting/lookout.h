/*
 * On the draining thread: gives stacks and clues to the ledger's waits that came without. It tells
 * the poller whom to look at, unwinds what that saw, and matches it with the waits by time.
 */
#pragma once

#include "agent/recorder/stack_walk.h"
#include "agent/waiting/clue_table.h"
#include "agent/waiting/denial.h"
#include "agent/waiting/wait_history.h"

/* All are borrowed. */
struct lookout_setup {
	const struct ledger *ledger;
	struct process_table *processes;
	struct stack_walker *walker;
	struct clue_table *clues;
	bool samples_switches; /* then only waits that have no sample are looked at, and only once
				*/
};

/* Since the start of the recording. */
struct lookout_totals {
	struct attribution_totals blocked;
	struct denial_facts denial; /* the first; its code is 0 if there was none */
};

struct lookout;

struct lookout *lookout_create(struct lookout_setup setup);
void lookout_destroy(struct lookout *lookout);

/* Handles what was seen up to `time_ns`. Call it before a record that changes a process. */
void lookout_catch_up(struct lookout *lookout, int64_t time_ns);

/* After each round of records, once it has caught up. */
void lookout_direct(struct lookout *lookout, int64_t now_ns);

/* Takes over a span off the CPU that has no site. */
void lookout_add(struct lookout *lookout, struct ledger_span span);

/*
 * Appends the spans that are settled by `now_ns`: all, for INT64_MAX. One whose stack is still
 * NO_INDEX may have a clue all the same.
 */
void lookout_take(struct lookout *lookout, int64_t now_ns, struct ledger_spans *out);

const struct lookout_totals *lookout_totals(const struct lookout *lookout);
