/* The perf events on a target: those that sample or report changes and switches, and counters. */
#pragma once

#include "agent/perf/plan.h"
#include "agent/perf/ring_set.h"

enum event_role {
	EVENT_SAMPLES,
	EVENT_CHANGES,
	EVENT_TASK_CLOCK,
	EVENT_CYCLES,
	EVENT_INSTRUCTIONS,
	EVENT_SWITCHES,
	EVENT_WAKEUPS,
	EVENT_SWITCH_SAMPLES,
	EVENT_SPARES,
	EVENT_LEADERS, /* which are only there so that another may open */
	EVENT_NAMED,   /* the first of the plan's events */
	EVENT_ROLE_COUNT = EVENT_NAMED + SAMPLED_EVENT_LIMIT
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

/* Which events come on by themselves. The others wait for event_set_enable(). */
enum event_start {
	START_AT_EXEC,
	START_CHANGES_AT_EXEC,
	START_CHANGES_NOW,
};

/* Opens events on a thread, which all that it later creates inherit. ERROR_NOT_FOUND if it is gone.
 */
struct error *event_set_add_thread(struct event_set *set, pid_t tid, enum event_start start);

/* Opens events on the listed CPUs, or on all if none is; for one cgroup unless `cgroup_fd` is -1.
 */
struct error *event_set_add_cpus(struct event_set *set, const struct number_list *cpus,
				 int cgroup_fd);

/*
 * Opens the plan's wake-up events, if it has any. They watch whole CPUs, since a wake-up is told to
 * whoever runs at the time, and so no exec switches them on.
 */
struct error *event_set_add_wakeups(struct event_set *set);
void event_set_enable_wakeups(const struct event_set *set);

/* Closes the events that were opened after the first `count`. */
void event_set_close_from(struct event_set *set, size_t count);

void event_set_enable(const struct event_set *set);
void event_set_disable(const struct event_set *set);

/* Disables all but the reports of changes, which a later execution needs. */
void event_set_pause(const struct event_set *set);

void event_set_read(const struct event_set *set, struct event_total totals[EVENT_ROLE_COUNT]);
void event_set_deinit(struct event_set *set);

/* A `sign` of -1 subtracts. */
void event_totals_add(struct event_total sums[EVENT_ROLE_COUNT],
		      const struct event_total parts[EVENT_ROLE_COUNT], int sign);
