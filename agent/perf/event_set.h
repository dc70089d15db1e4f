/* The perf events on a target: one that samples, one that reports changes, and the counters. */
#pragma once

#include "agent/perf/plan.h"
#include "agent/perf/ring_set.h"

enum event_role {
	EVENT_SAMPLES,
	EVENT_CHANGES,
	EVENT_TASK_CLOCK,
	EVENT_CYCLES,
	EVENT_INSTRUCTIONS,
	EVENT_ROLE_COUNT
};

struct open_event {
	int fd;
	enum event_role role;
};

struct event_set {
	const struct sampling_plan *plan;
	const struct ring_set *rings;
	VECTOR(struct open_event) events;
};

/* What events of one role have counted, over all their threads and CPUs. */
struct event_total {
	bool is_open;
	uint64_t count;
	uint64_t running_ns; /* while it had a counter; less than task-clock if multiplexed */
	uint64_t lost;	     /* records; zero where the kernel does not count them */
};

enum event_start {
	START_AT_EXEC,
	START_CHANGES_AT_EXEC, /* samples and counts wait for event_set_enable() */
};

/* Opens events on a thread, which all that it later creates inherit. */
struct error *event_set_add_thread(struct event_set *set, pid_t tid, enum event_start start);

void event_set_enable(const struct event_set *set);
void event_set_disable(const struct event_set *set);
void event_set_read(const struct event_set *set, struct event_total totals[EVENT_ROLE_COUNT]);
void event_set_deinit(struct event_set *set);
