/* How the machine's CPUs have spent their time since it started, from /proc/stat. */
#pragma once

#include "agent/process/process_stat.h"
#include "core/base/number_list.h"

struct cpu_stat {
	struct cpu_times busy; /* interrupts count as system time */
	int64_t steal_ns;      /* a virtual CPU had work, and the hypervisor ran something else */
};

/* Sums the listed CPUs, or all if the list is empty. */
struct cpu_stat cpu_stat_read(const struct number_list *cpus);
