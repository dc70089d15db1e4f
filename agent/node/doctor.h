/* What this machine and account can measure, and the command for each thing that they cannot. */
#pragma once

#include "agent/process/launch_plan.h"

/* The kind of the one problem that is the asker's, and not the machine's. */
#define DOCTOR_ACCOUNT_REFUSED "account-not-allowed"

/*
 * Fills in the result of NODE_DOCTOR. It tries things with this process's rights, and forks, so
 * call it before starting threads.
 */
void doctor_examine(const struct account *account, const struct process_access *access,
		    json_t *result);

/* Then adds what a node's limits mean for the job's user. `refusal` is that of their account, or
 * NULL. */
void doctor_add_limits(const struct job *job, const struct error *refusal, json_t *result);
