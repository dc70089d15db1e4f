/* What this machine can count for an account: the schema Countable of docs/openapi/events.yaml. */
#pragma once

#include "agent/process/launch_plan.h"

/* Of the job's task it takes only the metric file. Where nothing can be counted, it says why. */
struct error *countable_list(const struct job *job, json_t *result);
