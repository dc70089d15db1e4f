/* Small wait runs written by hand. Times are in milliseconds. */
#pragma once

#include "tests/unit/sketch.h"

#define MS 1000000

/* A profile with the metrics of a wait analysis, and one execution. */
struct profile *wait_sketch_create(int64_t elapsed_ms);
void wait_sketch_add_execution(struct profile *profile, int64_t elapsed_ms);

/* Adds a thread that lives as long as the last execution, and runs whenever it does not wait. */
uint32_t wait_sketch_thread(struct profile *profile, const char *name);

/* Adds a wait to the last thread. `labels` is "reason", "reason syscall" or "reason syscall lock".
 */
void wait_sketch_wait(struct profile *profile, const char *stack, const char *labels,
		      int64_t from_ms, int64_t length_ms);

/* Adds a sample of time on a CPU to the last thread, for each millisecond. */
void wait_sketch_run(struct profile *profile, const char *stack, int64_t from_ms,
		     int64_t length_ms);

json_t *waits_of(const struct profile *profile, struct selection selection);
