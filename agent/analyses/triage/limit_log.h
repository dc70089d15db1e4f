/* The series of the cgroups that limit a target. They follow its busiest process. */
#pragma once

#include "agent/analyses/triage/cgroup_limits.h"
#include "agent/meter/meter_log.h"

/* All zeros is ready. */
struct limit_log {
	struct cgroup_limits limits;
	char *mounts;
	char *cgroups; /* the text from which `limits` was found */
	int64_t found_at_ns;
	int64_t throttled_ns;
	bool has_kills;
};

/* At the start of an execution. */
void limit_log_restart(struct limit_log *limit_log);

/* Takes the cgroups of that process, if it still exists. */
void limit_log_follow(struct limit_log *limit_log, pid_t pid, int64_t time_ns);

/* For the interval from `from_ns` until now. */
void limit_log_write(struct limit_log *limit_log, struct meter_log *log, int64_t from_ns);

void limit_log_deinit(struct limit_log *limit_log);
