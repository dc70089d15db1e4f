/* How the machine's CPUs have spent their time since it started, from /proc/stat. */
#pragma once

#include "agent/process/process_stat.h"
#include "core/base/number_list.h"

/* The columns of a "cpu" line, as in proc(5). Time in guests is part of the first two. */
enum cpu_state {
	CPU_USER,
	CPU_NICE,
	CPU_SYSTEM,
	CPU_IDLE,
	CPU_IOWAIT,
	CPU_IRQ,
	CPU_SOFTIRQ,
	CPU_STEAL,
	CPU_STATE_COUNT
};

struct cpu_line {
	int64_t times_ns[CPU_STATE_COUNT];
};

/* From what follows the line's first word. NULL gives zeros. */
struct cpu_line cpu_line_parse(const char *columns);

/* Interrupts count as system time. */
struct cpu_times cpu_line_busy(const struct cpu_line *line);

struct cpu_stat {
	struct cpu_times busy;
	int64_t steal_ns; /* a virtual CPU had work, and the hypervisor ran something else */
};

/* Sums the listed CPUs, or all if the list is empty. */
struct cpu_stat cpu_stat_read(const struct number_list *cpus);
