/*
 * Reads a program's markers on a thread of its own, which sleeps until the first one. It follows
 * ids that the program gives it, so its process must have become the task's account.
 */
#pragma once

#include "agent/analyses/regions/lane_set.h"

struct region_reader_setup {
	const struct marker_channel *channel;
	const struct count_plan *counts; /* of a counters analysis, or NULL */
	bool labels_samples;
	bool has_wait_samples; /* which then say what threads waited for */
};

struct region_reader;

/* It borrows everything. */
struct error *region_reader_start(struct region_reader_setup setup, struct region_reader **out);
void region_reader_destroy(struct region_reader *reader);

/* Appends the edges of every marker up to now, and the threads that are new. */
void region_reader_take_edges(struct region_reader *reader, struct region_edge_list *edges,
			      struct marking_thread_list *threads);

/* Adds what is new to `out`. With `is_last` the execution ends, and the next one begins. */
void region_reader_harvest(struct region_reader *reader, bool is_last, struct region_harvest *out);
