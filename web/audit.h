#pragma once

#include "web/request.h"

/*
 * Writes the audit entry of a request that has been dealt with. `refusal` is NULL if it succeeded.
 * A failure to write goes to the server's log, with the entry.
 */
void audit_request(const struct request *request, const char *action, const struct error *refusal);

/* Makes the subject what a task would profile, in case it is refused. */
void audit_set_target(struct request *request, const struct task_spec *spec);

/* Makes the subject a task that the caller has queued: what it profiles, where, and as whom. */
struct error *audit_set_launch(struct request *request, int64_t task_id);
