/* The cgroups that limit a process's CPU and memory, in version 1 or 2, and how hard they press. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/vector.h"

enum limited_resource {
	LIMITED_CPU,
	LIMITED_MEMORY,
	LIMITED_RESOURCE_COUNT
};

enum limit_figure {
	FIGURE_LIMIT, /* thousandths of a CPU, or bytes */
	FIGURE_USE,

	/* Running totals. */
	FIGURE_STRAIN, /* time throttled, or how often the limit forced reclaim */
	FIGURE_REFAULTS,
	FIGURE_STALL,
	FIGURE_COUNT,
	FIGURE_FIRST_TOTAL = FIGURE_STRAIN
};

/* -1 is not known. */
struct limit_figures {
	int64_t of[FIGURE_COUNT];
};

struct limiting_cgroup {
	char *folder;
	enum limited_resource resource;
	bool is_version_2;
	struct limit_figures last;
	int64_t strain; /* since it was found */
};

/* All zeros has no limits. */
struct cgroup_limits {
	VECTOR(struct limiting_cgroup) cgroups;
	char *kills_path;
	int64_t last_kills;
};

/*
 * From the texts of a process's /proc/PID/cgroup and of our own mountinfo, finds those of its
 * cgroups and their ancestors that have a limit. One that was known keeps its totals.
 */
void cgroup_limits_find(struct cgroup_limits *limits, const char *cgroups, const char *mounts);

/*
 * The figures of the cgroup that has pressed most, or else has the lowest limit; totals as their
 * growth since the last call. Returns false if nothing limits that resource.
 */
bool cgroup_limits_read(struct cgroup_limits *limits, enum limited_resource resource,
			struct limit_figures *out);

/* Processes of its own cgroup killed for lack of memory since the last call, or -1. */
int64_t cgroup_limits_read_kills(struct cgroup_limits *limits);

void cgroup_limits_deinit(struct cgroup_limits *limits);
