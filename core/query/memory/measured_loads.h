/* What the hardware measured of each instruction: where its data came from, and how long that took.
 */
#pragma once

#include "core/query/filter.h"

/* Of the schema MeasuredInstruction in docs/openapi/memory.yaml, those with most latency first. */
json_t *measured_loads_to_json(const struct filter *filter, size_t limit);
