#pragma once

#include "web/request.h"

/* A task's "schedule", or null. */
json_t *task_schedule_to_json(const struct request *request, const struct task *task);

/* Takes "schedule" out of the fields of a new task. Leaves out->next_at zero if there is none. */
struct error *schedule_from_task_fields(json_t *fields, struct schedule *out);

/* Adds a timing to the subject that the request already has for the audit log. */
void audit_timing(struct request *request, const struct timing *timing);
