/* Finding the processes that a task attaches to. */
#pragma once

#include "agent/process/process_access.h"
#include "core/profile/task_spec.h"

/*
 * For a TARGET_ATTACH task, appends the ids of the processes that it names now. There is at least
 * one, the user may sample each, and none is a zombie or one of the caller's own line of Perfboard
 * processes. An error is ERROR_INVALID or ERROR_FORBIDDEN, and names the field at fault.
 */
struct error *target_search_find(const struct task_spec *spec, const struct process_access *access,
				 struct number_list *pids);
