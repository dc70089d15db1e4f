/* What this machine and account can measure, and the command for each thing that they cannot. */
#pragma once

#include "agent/process/process_access.h"

/*
 * Fills in the result of NODE_DOCTOR. It tries things with this process's rights, and forks, so
 * call it before starting threads.
 */
void doctor_examine(const struct account *account, const struct process_access *access,
		    json_t *result);
