/* The metrics of a task on this machine, as core/metrics/definitions.h describes them. */
#pragma once

#include "agent/process/launch_plan.h"

/*
 * The run's fact `metrics`, which the caller owns. It reads the task's metric file with the rights
 * of the job's account. A simulation gets the generic set. A task that names neither metrics nor
 * events gets the usual categories if it counts or simulates, and otherwise nothing.
 */
struct error *job_define_metrics(const struct job *job, json_t **out);

/* The same with every metric and event that there is to choose from. */
struct error *job_list_metrics(const struct job *job, json_t **out);
