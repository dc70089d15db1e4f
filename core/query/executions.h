/* What a run's executions come to, taken together. */
#pragma once

#include <math.h>

#include "core/profile/profile.h"
#include "core/profile/task_spec.h"

/* A run that does not say was launched. */
enum target_kind profile_target(const struct profile *profile);

/* How many were asked for, and how many of them are whole. */
size_t executions_planned(const struct profile *profile);
size_t executions_finished(const struct profile *profile);

/*
 * The execution that tells how the run ended: the first that is not whole, or else the first that
 * the duration cut short, or else the last. While more are to come, it has no ending.
 */
struct execution execution_telling(const struct profile *profile);

/*
 * Completes "The program ..." for a launched one, as in "exited with status 2", and "The recording
 * ..." for any other target. The caller frees it.
 */
char *execution_ending_text(const struct execution *execution, enum target_kind target);

/* {"ending", "status", "text"}, with that text. */
json_t *execution_ending_to_json(const struct execution *execution, enum target_kind target);

/* An unknown time is NAN, which spreads through a sum and becomes null. */
static inline double time_if_known(int64_t time_ns)
{
	return time_ns < 0 ? NAN : (double)time_ns;
}

/* A summary's "execution". Times are sums. */
json_t *executions_to_json(const struct profile *profile);

/* A report's "counters": one for each name, summed over the executions, or their highest peak. */
json_t *counters_to_json(const struct profile *profile);

/* Instructions per cycle from those counters, or null. */
json_t *counters_ipc(const json_t *counters);
