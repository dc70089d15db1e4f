/*
 * The queue of one node: it takes tasks in, starts their runs in order, and stores what the node
 * reports. Any thread may call it. Whether a user may manage a task is the caller's to check.
 */
#pragma once

#include "store/catalog_tasks.h"
#include "tasks/launch_policy.h"
#include "tasks/node_link.h"
#include "tasks/profile_cache.h"

/* What it points to is borrowed for the life of the scheduler. */
struct scheduler_settings {
	struct catalog *catalog;
	struct profile_cache *cache;
	const char *data_folder;
	const struct launch_policy *policy;
	int64_t node_id;
	struct node_transport transport;
	int64_t max_running;
	int64_t max_queued;
};

struct scheduler;

/* Fails the runs that an earlier server left running, and goes on with the queued ones. */
struct error *scheduler_create(const struct scheduler_settings *settings, struct scheduler **out);

/* Starts no more runs, stops the running ones and waits for their data. Queued ones stay so. */
void scheduler_drain(struct scheduler *scheduler);

/* Drains first. No other thread may be using the scheduler. */
void scheduler_destroy(struct scheduler *scheduler);

/* Asks the node a question that needs only the user's OS account, such as NODE_DOCTOR. */
struct error *scheduler_ask(struct scheduler *scheduler, const struct user *user, const char *type,
			    json_t **result);

bool scheduler_is_connected(struct scheduler *scheduler);

/*
 * These have each node check the task, as `user`, and then queue a run on each as that user. With
 * no nodes in `placement`, a new task goes to the default node, and an old one to its own nodes.
 */
struct error *scheduler_submit(struct scheduler *scheduler, const struct user *user,
			       const struct task_spec *spec, const struct placement *placement,
			       int64_t *task_id);
struct error *scheduler_run_again(struct scheduler *scheduler, const struct user *user,
				  const struct task *task, const struct placement *placement);

/* Cancels a queued run, or tells a running one to end. A task that has ended is left as it is. */
struct error *scheduler_stop(struct scheduler *scheduler, int64_t task_id);

/* Removes a task with its runs and their files. Fails with ERROR_CONFLICT while it is running. */
struct error *scheduler_delete(struct scheduler *scheduler, int64_t task_id);

/* The catalog lags behind a running run. This brings one that was read from it up to date. */
void scheduler_refresh_run(struct scheduler *scheduler, struct run *run);

/* What a run's program has printed so far. */
struct error *scheduler_get_output(struct scheduler *scheduler, int64_t run_id,
				   struct run_output *out);
