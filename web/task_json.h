/* Tasks and runs as the caller of a request may see them. Runs are brought up to date first. */
#pragma once

#include "web/request.h"

/* The most tags that a run has, and that a task lists. */
#define TAG_LIMIT 20

enum task_detail {
	TASK_BRIEF,
	TASK_WITH_HISTORY
};

json_t *task_to_json(const struct request *request, struct task *task, enum task_detail detail);
json_t *run_to_json(const struct request *request, const struct task *task, struct run *run);

/* Reads a task afresh, after a change to it. */
struct error *describe_task(const struct request *request, int64_t id, json_t **out);
