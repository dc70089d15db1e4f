/* The kernel's tracing file system, which as a rule only root can read. */
#pragma once

/* Opens a file such as "events/sched/sched_switch/id", mounted or not; or returns -1. */
int tracefs_open(const char *path);
