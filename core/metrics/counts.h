/* Sums of event counts, and metrics from them: for a run, or for any part of one. */
#pragma once

#include "core/metrics/formula.h"

/* What one event counted in one group. */
struct count_sum {
	const char *event;
	const char *unit;
	uint32_t group;
	uint32_t next; /* the same event in another group, or NO_INDEX */
	struct outcome outcome;
	double coverage; /* the least of its rows */
	bool has_gap;	 /* one of its rows had no value */
};

/* All zeros is empty. It borrows from the profile whose rows it is given. */
struct counts {
	VECTOR(struct count_sum) sums;
	struct string_pool names;
	struct map firsts; /* from a name to the first of its sums */
	bool is_simulated;
};

void counts_deinit(struct counts *counts);
DEFINE_AUTO_DEINIT(counts)

/* Adds a row to the sum of its event and group, whatever its execution, thread and region. */
void counts_add(struct counts *counts, const struct profile *profile,
		const struct event_count *row);

/*
 * Adds what one execution counted, or all with NO_INDEX: in a region, or with NULL as a whole. A
 * whole run without event_counts has those of its counters.
 */
void counts_add_run(struct counts *counts, const struct profile *profile, uint32_t execution,
		    const char *region);

/* NULL stands for no region: the target or the thread as a whole. */
bool event_count_is_of(const struct event_count *row, const struct profile *profile,
		       const char *region);

struct counts_list {
	struct counts *items;
	size_t count;
};

/* What counts_add_run() would give for each execution, in one pass. */
struct counts_list counts_by_execution(const struct profile *profile, const char *region);
void counts_list_deinit(struct counts_list *list);
DEFINE_AUTO_DEINIT(counts_list)

bool profile_is_simulated(const struct profile *profile);

/* Whether it is a counters run on the real machine, which has no samples. */
bool profile_is_counted(const struct profile *profile);

/* Whether the task counted, sampled or simulated events by name. Marked regions count some unasked.
 */
bool profile_has_named_events(const struct profile *profile);

/* The elapsed time of one execution, or of all with NO_INDEX. That of a simulation is NAN. */
double counts_seconds(const struct profile *profile, uint32_t execution);

/* What stands for an event that has no sum. */
struct outcome counts_missing(const struct counts *counts);

/* The sum of the group in which the event was counted longest, or NULL. */
const struct count_sum *counts_find(const struct counts *counts, const char *event);

/*
 * Takes the events from one group that has them all, or else each from its best. `used` is NULL, or
 * has room for the formula's events and is given their counts.
 */
struct outcome counts_evaluate(const struct counts *counts, const struct formula *formula,
			       double seconds, struct outcome *used);
