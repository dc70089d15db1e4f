/* The counters whose sum is the whole target: on its threads, inherited, or on its CPUs. */
#pragma once

#include "agent/analyses/counters/bank.h"

struct place {
	struct bank bank;
	pid_t pid; /* both are 0 on a CPU */
	pid_t tid;
};

struct places {
	const struct count_plan *plan;
	VECTOR(struct place *) all;

	/* Of whole CPUs, whose clocks run while they idle: the place that has their busy time. */
	struct place *busy;
	const struct number_list *cpus;
};

/* ERROR_NOT_FOUND if the thread is gone. */
struct error *places_add_thread(struct places *places, pid_t pid, pid_t tid, enum bank_start start);

/* On the listed CPUs, which it borrows, or on all; for one cgroup unless `cgroup_fd` is -1. */
struct error *places_add_cpus(struct places *places, const struct number_list *cpus, int cgroup_fd);

/* Closes those of the process that was added last, if it has that id. */
void places_drop_process(struct places *places, pid_t pid);
void places_clear(struct places *places);

void places_switch(const struct places *places, bool is_on);
void places_read(struct places *places);
void places_restart(struct places *places);

/* As last read: since the execution began, or since the last such call for that slot. */
struct count places_total(const struct places *places, size_t slot);
struct count places_take_interval(struct places *places, size_t slot);
