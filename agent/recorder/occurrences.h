/*
 * Events of which every occurrence is sampled, such as page faults.
 *
 * A flood of them can fill its ring. So every Nth is sampled again into a ring of spares, which
 * lasts that much longer. The kernel tells how many a gap has lost, and the spares that fell in it
 * share those.
 */
#pragma once

#include "agent/recorder/harvest.h"

struct occurrences {
	struct harvest *harvest; /* borrowed; gets the samples */
	uint64_t spare_period;
	struct map stream_rows; /* by metric and CPU */
	VECTOR(struct occurrence_stream) streams;
};

/* `sample` has a weight of 1, and the event's number as its metric. */
void occurrences_add(struct occurrences *occurrences, struct sample sample);
void occurrences_add_spare(struct occurrences *occurrences, struct sample sample);

void occurrences_fill_gap(struct occurrences *occurrences, uint32_t event, uint32_t cpu,
			  uint64_t lost_count);

/* The kernel tells of a gap only with the next sample, so the last ones are filled without that. */
void occurrences_end_execution(struct occurrences *occurrences);

void occurrences_deinit(struct occurrences *occurrences);
