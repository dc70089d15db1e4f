/* On the naming thread: puts a harvest's waits into the profile, with labels and trimmed stacks. */
#pragma once

#include "agent/analyses/regions/region_writer.h"
#include "agent/recorder/namer.h"

/* After namer_add() for the same harvest. */
void wait_samples_add(struct profile *profile, struct namer *namer, struct region_writer *regions,
		      const struct wait_harvest *harvest, const struct sampling_plan *plan);

/* Appends the metrics that come before cpu-time. */
void wait_metrics_add(struct profile *profile);

/* A wait costs the call that the program made. The kernel's frames are kept only on request. */
uint32_t wait_stack_trim(const struct profile *profile, uint32_t stack, enum sampling_range range);
