/* Follows the channel's lanes, and books their markers. The caller holds a lock for all of it. */
#pragma once

#include "agent/analyses/regions/region_harvest.h"

/* From this time on, the thread's samples belong to this account, or with NO_INDEX to none. */
struct region_edge {
	int64_t time_ns;
	uint32_t tid;
	uint32_t account;
};

struct region_edge_list {
	struct region_edge *items;
	size_t count;
	size_t capacity;
};

struct followed_lane {
	uint32_t index;
	uint32_t pid;
	uint32_t tid;
	bool is_foreign; /* its ids are of another PID namespace, and mean nothing here */
	bool is_closed;	 /* its further records are dropped */
	uint32_t position;
	int64_t alive_ns; /* when it was last known to be */
	struct marked_thread thread;
	struct thread_counters counters;

	/* For whoever looks at it. */
	int64_t looked_ns;
	uint32_t looked_position;
	uint32_t looks;
};

/* Set the first three members, and leave the rest zero. */
struct lane_set {
	const struct marker_channel *channel;
	bool keeps_edges;
	struct region_counters counters;

	char *pid_namespace;
	bool is_followed[PERFBOARD_LANES];
	VECTOR(struct followed_lane *) lanes;
	bool has_new_owner; /* of a lane that has no record yet */
	struct region_accounts accounts;
	uint32_t thread_count;
	struct region_losses losses; /* but for the channel's and the accounts' own */
	int64_t finished_ns;	     /* the end of the last execution */

	/* The caller empties these. */
	struct region_edge_list edges;
	struct marking_thread_list new_threads;
	int64_t paused_ns;
};

/* Reads every lane to its end, and lets the threads that wait for that go on. */
void lane_set_drain(struct lane_set *set);
void lane_set_drain_one(struct lane_set *set, struct followed_lane *lane);

/* Whether the thread has logged nothing that was not read. */
bool lane_set_is_drained(const struct lane_set *set, const struct followed_lane *lane);

/* Ends the regions of a thread that ended at some time since it was last known to be alive. */
void lane_set_note_death(struct lane_set *set, struct followed_lane *lane);

/* Frees the lanes of threads that are gone. */
void lane_set_reap(struct lane_set *set);

/* A copy of the accounts' figures, with the open regions up to now. With `is_last` they end. */
struct region_figure_list lane_set_sum_up(struct lane_set *set, bool is_last);

/* After that last sum: forgets the execution. */
void lane_set_begin_execution(struct lane_set *set);

void lane_set_deinit(struct lane_set *set);
