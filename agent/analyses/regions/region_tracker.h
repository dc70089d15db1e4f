/* On the draining thread: keeps the markers in step with the kernel's records. */
#pragma once

#include "agent/analyses/regions/region_reader.h"
#include "agent/analyses/wait/wait_tracker.h"

struct region_tracker;

/* It borrows everything. `waits` is NULL in a hotspot analysis. */
struct region_tracker *region_tracker_create(struct region_reader *reader,
					     struct process_table *processes,
					     struct thread_rows *rows, struct wait_tracker *waits);
void region_tracker_destroy(struct region_tracker *tracker);

/* Once the round's limit has been read from the clock, and before its records. */
void region_tracker_begin_round(struct region_tracker *tracker);

/* Before a record is handled. Returns the account that its thread is in, or NO_INDEX. */
uint32_t region_tracker_reach(struct region_tracker *tracker, const struct perf_record *record);

/* All records up to `limit_ns` have been handled. */
void region_tracker_end_round(struct region_tracker *tracker, int64_t limit_ns);

void region_tracker_harvest(struct region_tracker *tracker, bool is_last,
			    struct region_harvest *out);
