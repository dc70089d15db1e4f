/* How a region's wall time splits into running, stalls and each kind of waiting. */
#pragma once

#include "core/query/regions/region_sums.h"

#define MEMORY_STALL_PART "memory-stall"

/* [{"name", "ns", "share", "source", "note"}]. Those that are available add up to the wall time. */
json_t *region_parts_to_json(const struct profile *profile, const struct region_sum *sum);

/* Sets "source" and "note". */
void provenance_set_json(json_t *json, const struct profile *profile, struct provenance provenance);
