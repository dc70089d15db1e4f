/* What a supervisor samples, when that is not the program that it launched. */
#pragma once

#include "agent/process/process_stat.h"
#include "agent/supervisor/recording.h"

struct target;

struct target_operations {
	/* CPU time so far. Only differences count, and for processes only their ratio. */
	struct cpu_times (*times)(struct target *target);

	/* Whether nothing is left to sample. It is asked a few times a second. */
	bool (*is_gone)(struct target *target);

	void (*destroy)(struct target *target);
};

/* The first member of each kind of target. */
struct target {
	const struct target_operations *operations;
	struct number_list pids; /* that were attached to */
	int cgroup_fd;		 /* of the cgroup that is sampled, or -1 */
};
