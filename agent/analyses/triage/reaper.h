/* What the children that this process has reaped used, with all that they had reaped themselves. */
#pragma once

#include "agent/analyses/triage/task_files.h"
#include "agent/analyses/triage/usage.h"

/* All zeros is ready. */
struct reaper {
	struct usage usage;
	int64_t voluntary_switches;
	int64_t involuntary_switches;
	int64_t peak_bytes; /* of any one process, also from before its exec */

	bool has_new_io;
	bool is_io_closed;
};

/* For a child that is about to be reaped. */
void reaper_add(struct reaper *reaper, const struct rusage *rusage);

/* Brings the figures of I/O up to date. They start from what this process had reaped before. */
void reaper_read_io(struct reaper *reaper, struct task_files *files);
