/*
 * Counters on the threads that mark regions. What they count between two readings goes to the
 * regions that were open all that time, so a region is exact if its thread paused at its markers.
 */
#pragma once

#include "agent/analyses/counters/bank.h"
#include "agent/analyses/regions/marked_thread.h"
#include "agent/analyses/regions/region_events.h"

struct reading_list {
	struct reading *items;
	size_t count;
	size_t capacity;
};

/* Adds what was counted over another time. */
void reading_append(struct reading *sum, struct reading part);

/* Set the first member, and leave the rest zero. */
struct region_counters {
	struct region_events events;
	struct reading_list readings; /* sums: one for each slot, for each account that has any */
	VECTOR(int) refusals;	      /* by slot: the errno of a failure to open it, or 0 */
	size_t descriptors;
};

/* All zeros has none open. */
struct thread_counters {
	struct bank task;
	struct bank stalls;
	bool was_read;
	bool was_paused; /* at the last reading */
};

void thread_counters_open(struct thread_counters *own, struct region_counters *all, uint32_t tid);
void thread_counters_close(struct thread_counters *own, struct region_counters *all);

/* Returns false if it has none. */
bool thread_counters_read(struct thread_counters *own);

/* Books that reading, if no marker has come since the last that `thread` has reached. */
void thread_counters_book(struct thread_counters *own, struct region_counters *all,
			  struct marked_thread *thread, bool is_paused);

static inline size_t region_counters_slots(const struct region_counters *all)
{
	return region_events_task_slots(&all->events) + STALL_SLOT_COUNT;
}

void region_counters_deinit(struct region_counters *all);
