/*
 * The supervisor: one small process for each run, which holds the privilege. It launches the
 * program, opens the events, and parses no binary. It ends the program's tree when the time is up,
 * when it is told to, or when its recorder or its parent dies.
 *
 * Its channel carries NODE_STOP and a run's reports, as in node_protocol.h but without "run".
 */
#pragma once

#include "agent/process/child.h"
#include "agent/process/launch_plan.h"
#include "core/base/number_list.h"

/* The caller becomes a subreaper, so that it can clean up after a supervisor that is killed. */
struct error *supervisor_start(struct child *supervisor, const struct job *job);

/*
 * For a supervisor whose channel closed before NODE_FINISHED: kills what it left, and returns the
 * error to report. `spared` lists the caller's other children.
 */
struct error *supervisor_clean_up_after(const struct child *supervisor,
					const struct number_list *spared);
