/* What the scheduler's own files share. */
#pragma once

#include "tasks/node_queue.h"

struct scheduler {
	struct scheduler_settings settings;
	pthread_t clock_thread;
	bool has_clock_thread;

	/*
	 * Held while runs are added to a task or a task is removed. It is taken before any other
	 * lock, and never held while waiting for a node.
	 */
	pthread_mutex_t tasks_lock;

	pthread_mutex_t lock; /* guards the rest; no other lock is taken under it */
	pthread_cond_t changed;
	VECTOR(struct node_queue *) queues; /* each lives as long as the scheduler */
	bool is_draining;
};

/* The queue of a node that is in the catalog. It is made on first use. */
struct node_queue *scheduler_queue(struct scheduler *scheduler, int64_t node_id);
