/* Waiting for a task on a server, and telling on standard error how it goes. */
#pragma once

#include "cli/remote.h"

/*
 * Replaces the items of `runs`, which are of one task, until all have ended. An interrupt stops the
 * task, and a second one ends the wait. *status is as `record` would exit, or 1 for a run that
 * failed or was stopped.
 */
struct error *follow_task(struct remote *remote, json_t *runs, int *status);
