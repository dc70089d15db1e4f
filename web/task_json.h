/* Tasks and runs as the caller of a request may see them. Runs are brought up to date first. */
#pragma once

#include "web/request.h"

enum task_detail {
	TASK_BRIEF,
	TASK_WITH_HISTORY
};

json_t *task_to_json(const struct request *request, struct task *task, enum task_detail detail);
json_t *run_to_json(const struct request *request, const struct task *task, struct run *run);
