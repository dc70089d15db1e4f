/* Gives threads their rows in the profile. One that outlives an execution has another in the next.
 */
#pragma once

#include "agent/recorder/process_table.h"

struct thread_rows {
	struct harvest *harvest; /* borrowed; gets each new or changed row */
	uint32_t count;
	uint32_t execution;
	uint32_t first; /* of this execution */
};

/* Adds one if it has none. */
uint32_t thread_rows_of(struct thread_rows *rows, struct live_thread *thread);

/* After its name has changed. */
void thread_rows_rename(struct thread_rows *rows, const struct live_thread *thread);

void thread_rows_begin_execution(struct thread_rows *rows);
