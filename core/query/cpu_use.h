/* How many CPUs were busy over time. */
#pragma once

#include "core/profile/profile.h"

/* A summary's "timeline". It is empty unless there are cpu-time samples with times. */
json_t *cpu_use_to_json(const struct profile *profile);
