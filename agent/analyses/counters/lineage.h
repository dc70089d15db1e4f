/* The kernel's notices of a target's threads: which begin, get a name, and end. */
#pragma once

#include "agent/perf/ring_reader.h"

struct lineage {
	struct sampling_plan plan; /* of no samples */
	struct ring_set rings;
	struct ring_reader *reader; /* NULL if no rings could be had */
	int wake_fd;		    /* readable when there are notices; or -1 */
	VECTOR(int) events;
};

void lineage_init(struct lineage *lineage);
void lineage_deinit(struct lineage *lineage);

/* Watches a thread and all that it starts. Returns false if it cannot. */
bool lineage_watch(struct lineage *lineage, pid_t tid);

/* Stops watching, and drops the notices that are left. */
void lineage_clear(struct lineage *lineage);

/* The notices so far, in order; or NULL. */
struct record_source *lineage_notices(struct lineage *lineage);
