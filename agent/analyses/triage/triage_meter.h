/* The meter of a run's target: its CPU, waits, I/O, faults and memory. See docs/triage.md. */
#pragma once

#include "agent/meter/meter.h"
#include "agent/process/launch_plan.h"

/* What a supervisor knows of its target. All of it is borrowed, and outlives the meter. */
struct triage_subject {
	const struct job *job;
	const struct number_list *spared; /* the supervisor's children that are not the program's */
	const struct number_list *attached; /* of a TARGET_ATTACH task */
	int cgroup_fd;			    /* or -1 */
};

/* Create it once events are open on the target: only later children of an attached one count. */
struct meter *triage_meter_create(const struct triage_subject *subject);
