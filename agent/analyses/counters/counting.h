/*
 * A counters analysis, in the supervisor. See docs/counters.md. Every function after the first does
 * nothing with NULL, which is what any other analysis has.
 */
#pragma once

#include "agent/analyses/counters/count_plan.h"
#include "agent/meter/meter.h"
#include "core/base/channel.h"

struct counting;

/* It borrows the job. Where it falls short of the task, it adds to `warnings`. */
struct error *counting_create(const struct job *job, json_t *warnings, struct counting **out);
void counting_destroy(struct counting *counting);

const struct count_plan *counting_plan(const struct counting *counting);

/* Opens counters on a program that waits to be released. They replace those of the one before. */
struct error *counting_add_program(struct counting *counting, pid_t pid);

/* On a running thread. ERROR_NOT_FOUND if it is gone. */
struct error *counting_add_thread(struct counting *counting, pid_t pid, pid_t tid);

/* Takes back the threads of the process that was added last, if it has that id. */
void counting_drop_process(struct counting *counting, pid_t pid);

/* On the task's CPUs; for one cgroup unless `cgroup_fd` is -1. */
struct error *counting_add_cpus(struct counting *counting, int cgroup_fd);

/* Once the target is open. Its meter comes after triage's, whose counters it takes over. */
void counting_add_meter(struct counting *counting, struct meter_set *meters,
			struct channel *scribe);

/* A program without a delay switches its counters on by its exec. */
void counting_switch(struct counting *counting, bool is_on);

/* Call counting_follow() when the descriptor is readable, or at the deadline. It may be -1. */
int counting_wake_fd(const struct counting *counting);
int64_t counting_deadline_ns(const struct counting *counting);
void counting_follow(struct counting *counting);

/* Before a report on a running execution: sends the counts so far. */
void counting_report(struct counting *counting);
