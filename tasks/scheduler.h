/*
 * The queues of all nodes: it takes tasks in, starts their runs in order, and stores what the nodes
 * report. Any thread may call it. Whether a user may manage a task is the caller's to check.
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
	struct node_transport local_transport; /* all zeros for no built-in node */
	int64_t max_running;		       /* on each node */
	int64_t max_queued;		       /* the same */
};

struct scheduler;

/*
 * Goes on with the queued runs. Of those that an earlier server left running, the built-in node's
 * have failed, and the others wait for their agents.
 */
struct error *scheduler_create(const struct scheduler_settings *settings, struct scheduler **out);

/*
 * Starts no more runs, stops the built-in node's and waits for their data. Queued ones stay so, and
 * agents go on with theirs.
 */
void scheduler_drain(struct scheduler *scheduler);
bool scheduler_is_draining(struct scheduler *scheduler);

/* Drains first. No other thread may be using the scheduler. */
void scheduler_destroy(struct scheduler *scheduler);

bool scheduler_has_local_node(const struct scheduler *scheduler);

/* The built-in node, or else the only one that has joined. */
struct error *scheduler_default_node(struct scheduler *scheduler, int64_t *id);

/* Brings a node that was read from the catalog up to date, and says whether it is online. */
bool scheduler_refresh_node(struct scheduler *scheduler, struct node *node);

/* Shuts a node's agent out, and fails the runs that it had or was to get. */
struct error *scheduler_revoke_node(struct scheduler *scheduler, int64_t node_id);

/*
 * Asks a node a question that needs only the user's OS account, such as NODE_DOCTOR. Like the next
 * two, it fails with ERROR_CONFLICT for a node that is not online.
 */
struct error *scheduler_ask(struct scheduler *scheduler, const struct user *user, int64_t node_id,
			    const char *type, json_t **result);

/* Whether `user` could start the task on a node now. */
struct error *scheduler_check(struct scheduler *scheduler, const struct user *user, int64_t node_id,
			      const struct task_spec *spec);

/*
 * These have each node check the task, as `user`, and then queue a run on each as that user. With
 * no nodes in `placement`, a new task goes to the default node, and an old one to its own nodes.
 * A node that has an unfinished run of the task gets no other: that is an ERROR_CONFLICT.
 */
struct error *scheduler_submit(struct scheduler *scheduler, const struct user *user,
			       const struct task_spec *spec, const struct placement *placement,
			       int64_t *task_id);
struct error *scheduler_run_again(struct scheduler *scheduler, const struct user *user,
				  const struct task *task, const struct placement *placement);

/* The same without asking the nodes: what they would refuse fails as it starts. */
struct error *scheduler_queue_round(struct scheduler *scheduler, const struct user *user,
				    int64_t task_id, const struct placement *placement);

/* To be called when the catalog's queued runs of these nodes may be due sooner than before. */
void scheduler_advance_nodes(struct scheduler *scheduler, const struct id_list *node_ids);

enum stop_manner {
	STOP_AND_WAIT,
	STOP_AND_GIVE_UP /* a run whose node is offline ends at once, with what has arrived */
};

/* Cancels a task's queued runs, and tells the running ones to end. */
struct error *scheduler_stop(struct scheduler *scheduler, int64_t task_id, enum stop_manner manner);

/* Removes a task with its runs and their files. Fails with ERROR_CONFLICT while it is running. */
struct error *scheduler_delete(struct scheduler *scheduler, int64_t task_id);

/* The catalog lags behind a running run. This brings one that was read from it up to date. */
void scheduler_refresh_run(struct scheduler *scheduler, struct run *run);

/* What a run's program has printed so far. */
struct error *scheduler_get_output(struct scheduler *scheduler, const struct run *run,
				   struct run_output *out);
