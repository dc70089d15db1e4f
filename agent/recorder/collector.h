/* Turns perf records into samples with interned stacks. It never waits for debug info or a disk. */
#pragma once

#include "agent/analyses/memory/memory_tracker.h"
#include "agent/analyses/regions/region_tracker.h"
#include "agent/binary/debug_search.h"
#include "agent/perf/record.h"
#include "agent/recorder/harvest.h"
#include "core/profile/task_spec.h"

struct collector;

/* Borrows `search`. `opener` is the socket for mapped_file_open(). */
struct collector *collector_create(enum call_stack method, enum target_kind target,
				   const struct debug_search *search, int opener);

/* Says how many occurrences lie between two spares: see occurrences.h. */
void collector_expect_spares(struct collector *collector, uint32_t period);

/* Call it before an execution's last harvest. */
void collector_end_execution(struct collector *collector);

void collector_destroy(struct collector *collector);
DEFINE_AUTO_DESTROY(collector)

/* Has it follow the threads' states too. The tracker stays the collector's. */
struct wait_tracker *collector_track_waits(struct collector *collector,
					   const struct sampling_plan *plan);

/* The same for the memory that samples use. */
struct memory_tracker *collector_track_memory(struct collector *collector, int opener);

/* The same for marked regions, after any waits. */
struct region_tracker *collector_track_regions(struct collector *collector,
					       struct region_reader *reader);

/* Handles records until the source has no more. */
void collector_consume(struct collector *collector, struct record_source *source);

/* Samples from now on are of the next execution. */
void collector_begin_execution(struct collector *collector);

/* When a thread or a program last started. Its first sample is best handled soon: see
 * stack_pages.h. */
int64_t collector_latest_start_ns(const struct collector *collector);

/* Hands over what is new since the last call. */
struct harvest collector_take_harvest(struct collector *collector);
