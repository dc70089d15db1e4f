/* On the draining thread: works out which memory each sample was using. See docs/memory.md. */
#pragma once

#include "agent/analyses/wait/wait_tracker.h"

struct memory_tracker;

/* It borrows the tools. `opener` is the socket of mapped_file.h. */
struct memory_tracker *memory_tracker_create(struct tracker_tools tools, int opener);
void memory_tracker_destroy(struct memory_tracker *tracker);

/* For each sample, of the timer or of the PMU, just after its stack was walked. */
void memory_tracker_add(struct memory_tracker *tracker, struct live_thread *thread,
			const struct perf_record *record, const struct sample *sample);

/* After each round of records. With `is_last` the execution ends. */
void memory_tracker_end_round(struct memory_tracker *tracker, bool is_last);
