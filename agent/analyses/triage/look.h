/* One pass over the target's processes and threads: what it is to do, and what it finds. */
#pragma once

#include <sched.h>

#include "agent/analyses/triage/task_files.h"
#include "agent/analyses/triage/time_tally.h"
#include "core/base/number_list.h"

/* Room for as many CPUs as a kernel can have. */
struct affinity {
	cpu_set_t parts[NUMBER_LIST_LIMIT / CPU_SETSIZE];
};

struct look {
	struct task_files *files;
	struct time_tally *tally;
	int64_t time_ns;
	int64_t since_last_ns;

	bool is_reading;  /* it ends an interval, and so also reads the files that cost more */
	bool is_thorough; /* it does not pass over processes that have not run */
	bool wants_causes;
	bool wants_children;
	bool wants_io; /* in every look where a process's end would take the figures with it */
	bool has_schedstat;

	struct number_list children; /* of the threads that have run */
	struct affinity affinity;    /* of those, in a reading */
	bool found_change;	     /* a thread began, ended, or blocked anew */
	bool found_denial;	     /* a thread's system call was kept from us */
	bool found_end;		     /* of a thread, whose last figures may be lost */
};
