/* Opening perf events, finding out what this machine and account allow, and saying why not. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "core/base/error.h"
#include "core/base/vector.h"

#define ALLOW_USER_SAMPLES_COMMAND "sudo sysctl kernel.perf_event_paranoid=2"
#define ALLOW_KERNEL_SAMPLES_COMMAND "sudo sysctl kernel.perf_event_paranoid=1"

/* Attributes that every event shares: disabled, for user mode, and on CLOCK_MONOTONIC. */
struct perf_event_attr perf_attr_create(uint32_t type, uint64_t config);

/* Returns a descriptor that closes on exec, or -1 with errno set. */
int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu);

/* A thread; or, with a `tid` of -1, all that run, or those in a cgroup if `cgroup_fd` is not -1. */
struct perf_scope {
	pid_t tid;
	int cgroup_fd;
};

int perf_open_on(struct perf_event_attr *attr, struct perf_scope scope, int cpu);

/* The same as a member of a group, or with a `leader_fd` of -1 on its own. */
int perf_open_in_group(struct perf_event_attr *attr, struct perf_scope scope, int cpu,
		       int leader_fd);

/* The real cause of a failure of perf_open(), and what mends it. */
struct error *perf_open_error(int code);

/* Fails if a seccomp filter forbids perf events, even one that kills whoever asks. It may fork. */
struct error *perf_check_seccomp(void);

int perf_paranoid_level(void);

/* The value of kernel.perf_event_max_sample_rate, which the kernel lowers by itself under load. */
int64_t perf_max_sample_rate(void);

struct perf_abilities {
	bool can_sample_kernel;
	bool has_cycles;     /* a PMU that really counts */
	bool has_build_ids;  /* in mapping records: Linux 5.12 */
	bool has_lost_count; /* PERF_FORMAT_LOST: Linux 6.0 */
};

/* Tries each ability on this process. It fails if nothing can be sampled at all. */
struct error *perf_abilities_probe(struct perf_abilities *out);
