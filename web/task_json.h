/* Tasks and runs as the caller of a request may see them. Runs are brought up to date first. */
#pragma once

#include "web/request.h"

/* The most tags that a run has. */
#define TAG_LIMIT 20

/* For a task of a list, which has its outline. */
json_t *task_to_json(const struct request *request, struct task *task);

/* Enough to show where a run is and how it fares. A list can have hundreds of them. */
json_t *run_to_outline(const struct request *request, struct run *run);

json_t *run_to_json(const struct request *request, const struct task *task, struct run *run);

/* Reads a task afresh, with the history that the parameters `history` and `run` ask for. */
struct error *describe_task(const struct request *request, int64_t id, json_t **out);
