/* Starting a program in two steps, so that events can be opened on it before it runs. */
#pragma once

#include <sys/resource.h>

#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "agent/process/launch_plan.h"

/*
 * Forks a child that becomes the account, checks the task and waits. Its output goes to `output_fd`
 * unless the job is in a terminal. It exits if its channel is closed before it is released.
 * `open_files` is its limit, or NULL for the caller's own.
 */
struct error *launcher_prepare(struct child *child, const struct job *job, int output_fd,
			       const struct rlimit *open_files, json_t *warnings);

/* Lets the child run the program, and returns once it does. */
struct error *launcher_release(struct child *child);

/* Adds the descriptors that a terminal's command names, as `<(command)` does with /dev/fd/63. */
void launcher_list_named_descriptors(const struct job *job, struct descriptor_list *list);
