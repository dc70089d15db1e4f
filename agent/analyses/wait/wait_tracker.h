/* On the draining thread: keeps the ledger by the kernel's records, and makes samples of it. */
#pragma once

#include "agent/recorder/stack_walk.h"
#include "agent/recorder/thread_rows.h"

/* The collector's own. */
struct tracker_tools {
	struct process_table *processes;
	struct thread_rows *rows;
	struct stack_walker *walker;
	struct binary_set *binaries;
};

struct wait_tracker;

/* Borrows everything. */
struct wait_tracker *wait_tracker_create(const struct sampling_plan *plan,
					 struct tracker_tools tools);
void wait_tracker_destroy(struct wait_tracker *tracker);

/* For each report, with its message's header, before the records that follow it. */
void wait_tracker_read_report(struct wait_tracker *tracker, const struct execution_report *report,
			      const json_t *header);

/* Before the process table takes in a record that may change a process. */
void wait_tracker_expect_change(struct wait_tracker *tracker, int64_t time_ns);

/* For every record, once the process table has taken it in. */
void wait_tracker_handle(struct wait_tracker *tracker, const struct perf_record *record);

/* From then on, the thread's time is in that account of a marked region, or with NO_INDEX in none.
 */
void wait_tracker_cross_edge(struct wait_tracker *tracker, uint32_t tid, uint32_t account,
			     int64_t time_ns);

/* Fits a CPU sample's weight to its thread's running time. Returns false if nothing is left. */
bool wait_tracker_weigh(struct wait_tracker *tracker, const struct perf_record *record,
			struct sample *sample);

/* When the rings should next be read, full or not. */
int64_t wait_tracker_due_ns(const struct wait_tracker *tracker);

/* All records up to `now_ns` have been handled; with `is_last`, all of the execution. */
void wait_tracker_end_round(struct wait_tracker *tracker, int64_t now_ns, bool is_last);

void wait_tracker_harvest(struct wait_tracker *tracker, struct wait_harvest *out);
