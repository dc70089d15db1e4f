/* The meter of a run's target: its CPU, waits, I/O, faults and memory. See docs/triage.md. */
#pragma once

#include "agent/meter/meter.h"
#include "agent/perf/event_set.h"
#include "agent/process/launch_plan.h"
#include "agent/process/process_stat.h"

/* What a supervisor knows of its target. All of it is borrowed, and outlives the meter. */
struct triage_subject {
	const struct job *job;
	const struct number_list *spared; /* the supervisor's children that are not the program's */
	const struct number_list *attached; /* of a TARGET_ATTACH task */
	int cgroup_fd;			    /* or -1 */
	const struct event_set *events;
	const struct event_total *counted_before; /* their task clock in earlier executions */
};

/* Create it once events are open on the target: only later children of an attached one count. */
struct meter *triage_meter_create(const struct triage_subject *subject);

/*
 * Once it has ended: whether a launched program's CPU time is more than its reaped processes tell,
 * as when one ignores SIGCHLD. *times gets the meter's own.
 */
bool triage_meter_knows_more(const struct meter *meter, struct cpu_times *times);
