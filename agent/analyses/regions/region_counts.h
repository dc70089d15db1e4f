/* A region's rows of event_counts. It does no I/O. */
#pragma once

#include "agent/analyses/regions/region_sums.h"

/* What no thread can count gets a row only in a sum over all threads. */
void region_counts_add(const struct region_sum *sum, const struct region_harvest *harvest,
		       struct profile *profile);
