/*
 * A cgroup for a launched program, where this process may make one. It lets the kernel kill a tree
 * at one stroke, even one that forks faster than it can be listed. Each call is a best effort.
 */
#pragma once

#include <sys/types.h>

/* The cgroup is named after the supervisor, so that its parent can remove it if that dies. */
void cgroup_enclose(pid_t supervisor, pid_t program);
void cgroup_kill(pid_t supervisor);
void cgroup_remove(pid_t supervisor);
