/* What a verdict is about: a metric's total, a time or a counter, in each execution of a run. */
#pragma once

#include "core/query/matching.h"

/* An error unless `name` is a time, or a counter of either run. It lists what there is. */
struct error *measure_check_name(const struct profile *const profiles[SIDE_COUNT],
				 const char *name);
