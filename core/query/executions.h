/* What a run's executions come to, taken together. */
#pragma once

#include "core/profile/profile.h"

/* The execution that tells how the run ended: the first that did not succeed, or else the last. */
struct execution execution_telling(const struct profile *profile);

/* Completes "The program ...": "exited with status 2". The caller frees it. */
char *execution_ending_text(const struct execution *execution);

/* A summary's "execution". Times are sums. */
json_t *executions_to_json(const struct profile *profile);

/* A report's "counters": one for each name, summed over the executions. */
json_t *counters_to_json(const struct profile *profile);

/* Instructions per cycle from those counters, or null. */
json_t *counters_ipc(const json_t *counters);
