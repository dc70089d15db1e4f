/* Shared by scheduler.c, which drives runs, and scheduler_requests.c, which serves users. */
#pragma once

#include "core/base/lock.h"
#include "tasks/live_run.h"
#include "tasks/scheduler.h"

struct scheduler {
	struct scheduler_settings settings;
	struct node_link *link;

	/*
	 * Guards the rest, and every change of a run's state in the catalog. It is taken before the
	 * locks of the catalog, the cache and the link, and never held while waiting for the node.
	 */
	pthread_mutex_t lock;
	pthread_cond_t run_ended;
	VECTOR(struct live_run *) live_runs; /* only the link's thread ends one that was started */
	int64_t next_retry_ns;		     /* when to advance without cause; 0 for never */
	bool is_draining;
};

/* The next three need the lock held. */

/* Returns NULL for a run that is not live. */
struct live_run *scheduler_find_live(struct scheduler *scheduler, int64_t run_id);

/* Records the runs that have ended, and starts as many queued ones as there is room for. */
void scheduler_advance(struct scheduler *scheduler);

void scheduler_stop_live(struct scheduler *scheduler, struct live_run *live);

/* A message to act as `user`, about `spec` unless that is NULL. This needs no lock. */
struct error *scheduler_compose(const struct scheduler *scheduler, const char *type,
				const struct user *user, const struct task_spec *spec,
				json_t **out);
