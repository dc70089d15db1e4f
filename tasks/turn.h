/* One turn of a schedule: on which nodes it starts a run, and why not on the others. */
#pragma once

#include "store/catalog_schedules.h"
#include "tasks/scheduler.h"

/* All is borrowed. */
struct turn_context {
	struct catalog *catalog;
	struct scheduler *scheduler;
	const struct launch_policy *policy;
	int64_t max_queued;
	int64_t started_at;	  /* of the server */
	int64_t patient_until_ns; /* for agents to come back after that */
};

/* Fails with ERROR_FORBIDDEN unless the task's owner may now start it on one of its nodes. */
struct error *turn_check_owner(const struct turn_context *context, const struct task *task);

/*
 * Queues the runs of the turn that is due at `due_at`, and describes it in the zeroed *out. It asks
 * no node anything, so none can hold it up. Taking a turn again adds no runs. Leaves out->at zero
 * if the turn has to wait for an agent that has not been heard since the server started.
 */
struct error *turn_take(const struct turn_context *context, const struct task *task, int64_t due_at,
			struct turn *out);
