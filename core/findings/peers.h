/* Threads of one process that do the same work at the same time, told by their stacks. */
#pragma once

#include "core/findings/survey.h"

struct thread_work {
	uint32_t thread;
	struct amount cost; /* CPU time */
	int64_t first_ns;   /* the times of its samples */
	int64_t last_ns;
};

struct peer_group {
	VECTOR(struct thread_work) members; /* by falling cost; at least two */
	struct place place;		    /* where the first of them spends most */
	bool is_users_code;
};

struct peer_groups {
	VECTOR(struct peer_group) list;
};

/* Finds the groups of the few busiest threads. The survey has CPU time. */
void peer_groups_init(struct peer_groups *groups, const struct survey *survey);
void peer_groups_deinit(struct peer_groups *groups);
DEFINE_AUTO_DEINIT(peer_groups)
