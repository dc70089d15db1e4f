/* Where in the file system a process's cgroup is. Nothing here reads a file. */
#pragma once

#include <stdbool.h>

#include "core/base/scope.h"

struct cgroup_place {
	char *folder;
	size_t mount_length; /* of the start of `folder` that is the mount point */
	bool is_version_2;
};

/*
 * In the hierarchy that has `controller`, from the texts of /proc/PID/cgroup and of our own
 * mountinfo. Returns false if no mount shows that cgroup.
 */
bool cgroup_place_find(const char *cgroups, const char *mounts, const char *controller,
		       struct cgroup_place *out);

/* Moves to the parent. Returns false at the top of what is mounted. */
bool cgroup_place_go_up(struct cgroup_place *place);

void cgroup_place_deinit(struct cgroup_place *place);
DEFINE_AUTO_DEINIT(cgroup_place)
