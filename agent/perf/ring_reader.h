/* The records of live rings, merged by time and read in place. One thread uses it. */
#pragma once

#include "agent/perf/plan.h"

struct ring_reader;

struct ring_reader *ring_reader_create(const struct ring_set *rings,
				       const struct sampling_plan *plan);
void ring_reader_destroy(struct ring_reader *reader);
DEFINE_AUTO_DESTROY(ring_reader)

/*
 * Starts a round, and returns the source of its records: those up to `limit_ns`, a time that was
 * read before this call. Whatever such a record depends on, such as the mapping that a sample is
 * in, was written before that time, so it is in the round too, and comes first.
 */
struct record_source *ring_reader_start_round(struct ring_reader *reader, int64_t limit_ns);
