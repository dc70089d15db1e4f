/* What a run measured about its target and its machine, gathered for the verdict. */
#pragma once

#include "core/profile/profile.h"
#include "core/profile/waiting.h"

#define PHASE_LIMIT 16

/* Less what chance may have added, a share must still reach this part of its threshold. */
#define SURE_PART 0.8

/* What the threads did in a part of the run. Executions overlay each other, start on start. */
struct phase {
	double wall_ns;
	double cpu_ns;
	double blocked_ns[REASON_COUNT]; /* thread time, without idle threads */
	double stalled_ns[REASON_COUNT]; /* wall time in which no thread ran or could */
};

/* Sums are over all executions, and never negative. What was not measured is NAN. */
struct triage_figures {
	bool is_of_cpus; /* the target is whatever runs on some or all CPUs */
	bool is_of_cgroup;
	bool is_unfinished;
	bool was_killed;
	double elapsed_ns;
	double covered_ns; /* the part of it that the readings cover */

	double user_ns;
	double system_ns;
	double queue_ns;
	double throttled_ns;
	double switches; /* voluntary ones */
	double faults;
	double major_faults;
	double calls; /* to read and write */
	double read_bytes;
	double write_bytes;
	double swapped_bytes; /* this and the next three are the most that was seen */
	double threads;
	double cpus;
	double quota_cpus;

	double memory_limit_bytes;
	double limit_hits;
	double refaults;
	double memory_stall_ns;
	double oom_kills;

	struct {
		double cpus;
		double page_bytes; /* 0 if the run does not say */
		double busy_ns;
		double recorder_ns; /* Perfboard's own part of that, at most */
		double iowait_ns;
		double steal_ns;
		double swap_in_bytes;
		double memory_pressure_ns;
		double io_pressure_ns;
	} machine;

	/* Of `phases`: measured from every switch, or estimated from looks. */
	enum value_source states_source;
	enum value_source queue_source;
	struct phase phases[PHASE_LIMIT];
	size_t phase_count;
	double idle_ns;	       /* thread time */
	double sure_lock_part; /* 0 to 1: how much of the time on locks is more than chance */
};

void triage_figures_gather(const struct profile *profile, struct triage_figures *figures);

/* How long each execution is. The caller frees it. */
double *triage_execution_lengths(const struct profile *profile);

/* In a wait run, puts its samples in place of the estimates of what threads waited for. */
void triage_figures_use_waits(const struct profile *profile, struct triage_figures *figures);

/*
 * For how much of their time the threads that do the work are on a CPU: near 1 if any thread or
 * series of processes is busy, and low if all of them mostly wait. NAN without CPU samples.
 */
double triage_worker_duty(const struct profile *profile, const struct triage_figures *figures);
