/*
 * The runs of one node, from the queue to their end. Orders reach the built-in node through its
 * link, and a joined one through its agent's polls.
 */
#pragma once

#include "core/base/lock.h"
#include "tasks/live_run.h"
#include "tasks/questions.h"
#include "tasks/scheduler.h"

/* What is known of a joined node's agent since the server started. */
struct agent_contact {
	char *session;
	char *replaced_session;
	int64_t poll_number;
	int64_t poll_count;	 /* a waiting poll ends when this changes */
	int64_t online_until_ns; /* 0 if it has left, or never came */
	int64_t seen_at;
	int64_t noted_at; /* the `seen_at` that the catalog has */
	struct questions questions;
};

struct node_queue {
	const struct scheduler_settings *settings;
	int64_t node_id;
	struct node_link *link; /* of the built-in node, if that is on; else NULL */

	/*
	 * Guards the rest, and every change of a started run in the catalog. It is taken before the
	 * locks of the catalog, the cache and the link.
	 */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	VECTOR(struct live_run *) live_runs;
	int64_t next_try_ns; /* when to advance without cause; 0 for never */
	bool is_draining;
	bool is_described; /* the catalog's `about` is fresh */
	struct agent_contact agent;
};

struct node_queue *node_queue_create(const struct scheduler_settings *settings, int64_t node_id);
void node_queue_destroy(struct node_queue *queue);

/* Gives the built-in node's queue its link. */
struct error *node_queue_connect(struct node_queue *queue);

/* The rest need the lock held. */

bool node_queue_is_online(const struct node_queue *queue);

/* Returns NULL for a run that is not live. */
struct live_run *node_queue_find(struct node_queue *queue, int64_t run_id);

/* The same, once no other thread is storing a report of that run. It may let go of the lock. */
struct live_run *node_queue_await(struct node_queue *queue, int64_t run_id);

/* Records the runs that have ended, and starts as many queued ones as there is room for. */
void node_queue_advance(struct node_queue *queue);

/*
 * Stops the runs of users who may no longer start programs, saves what is due, and advances if that
 * is. Call it about once a second.
 */
void node_queue_tick(struct node_queue *queue);

/* Takes over a run that an earlier server started on a joined node. */
void node_queue_resume(struct node_queue *queue, struct run *run);

/* The order that starts a live run, or NULL: then its user may no longer, and it has failed. */
json_t *node_queue_start_order(struct node_queue *queue, struct live_run *live);

void node_queue_stop(struct node_queue *queue, struct live_run *live);

/* Fails every live run. It may let go of the lock. */
void node_queue_abandon(struct node_queue *queue, const struct error *reason);

/* Stores a live run's status and output, if they have changed. */
void node_queue_save(struct node_queue *queue, struct live_run *live);

/*
 * Applies a report to a run that node_queue_await() gave, and lets go of the lock while it writes.
 * The run may be gone afterwards. An error means that an agent should send the report again.
 */
struct error *node_queue_report(struct node_queue *queue, struct live_run *live,
				struct message *report);
