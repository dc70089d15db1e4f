/* Control groups: those that a task samples, and those that hold a launched program. */
#pragma once

#include <sys/types.h>

#include "agent/process/process_stat.h"
#include "core/base/error.h"
#include "core/base/number_list.h"

/* Opens a cgroup's folder, by its name as in /proc/PID/cgroup or by its path. */
struct error *cgroup_open(const char *name, int *out);

/* The CPU time of its processes so far; zero where it is not kept, as in version 1. */
struct cpu_times cgroup_times(int fd);

/* Appends the ids of its processes, and of those in the cgroups below it. */
void cgroup_list_processes(int fd, struct number_list *pids);

/*
 * A cgroup for a launched program, where this process may make one. It lets the kernel kill a tree
 * at one stroke, even one that forks faster than it can be listed. It is named after the
 * supervisor, so that its parent can remove it if that dies. Each call is a best effort.
 */
void cgroup_enclose(pid_t supervisor, pid_t program);
void cgroup_kill(pid_t supervisor);
void cgroup_remove(pid_t supervisor);
