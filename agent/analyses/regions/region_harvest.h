/* What goes from the reader of the markers to the thread that writes the profile. */
#pragma once

#include "agent/analyses/regions/region_counters.h"

/* Since the start of the recording. */
struct region_losses {
	struct account_losses accounts;
	uint64_t dropped_calls;
	uint64_t laneless_calls;
	uint64_t unmatched_ends;
	uint64_t unfinished_calls;
	uint64_t damaged_threads;
	uint64_t foreign_threads; /* in another PID namespace */
	int64_t flood_pauses_ns;  /* in which threads waited for room in their logs */
};

/* A thread that has marked a region. */
struct marking_thread {
	uint32_t number; /* in the accounts */
	uint32_t pid;
	uint32_t tid;
	uint32_t row;	 /* in the profile, once that is known; else NO_INDEX */
	int64_t time_ns; /* of its first marker */
};

struct marking_thread_list {
	struct marking_thread *items;
	size_t count;
	size_t capacity;
};

/* Numbers of names, accounts and threads begin anew with each execution. All zeros is empty. */
struct region_harvest {
	/* Those that are new. */
	struct text_list names;
	VECTOR(struct region_account) accounts;
	struct marking_thread_list threads;

	struct region_losses losses;

	/* From time to time: all of the execution so far, as if the regions that are open ended
	 * now. */
	struct region_figure_list figures;
	struct reading_list readings;
	VECTOR(int) refusals;
	const struct region_events *events; /* the reader's, which no longer changes */
	uint32_t execution;
	bool is_last; /* of the execution */
};

void region_harvest_deinit(struct region_harvest *harvest);
DEFINE_AUTO_DEINIT(region_harvest)
