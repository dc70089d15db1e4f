/* How far a run can be trusted, and what to do where it cannot. */
#pragma once

#include "core/query/weighing.h"

/* A report's "quality". A clean run has no problems. */
json_t *quality_to_json(const struct weighing *weighing);
