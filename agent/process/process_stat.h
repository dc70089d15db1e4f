/* Processes as /proc/PID/stat tells of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "core/base/number_list.h"

struct cpu_times {
	int64_t user_ns;
	int64_t system_ns;
};

struct process_stat {
	pid_t pid;
	pid_t parent;
	char state;
	bool is_kernel_thread;
	int64_t threads;
	int64_t resident_bytes;
	uint64_t started_ticks; /* with the id, it tells one process from any later one */

	/* With the children that it has waited for, in steps of a clock tick. */
	struct cpu_times times;
	int64_t minor_faults;
	int64_t major_faults;

	/* Those children's part of it. */
	struct cpu_times children_times;
	int64_t children_minor_faults;
	int64_t children_major_faults;

	bool ignores_children; /* so the kernel reaps them, and drops what they used */
};

struct process_stat_list {
	struct process_stat *items;
	size_t count;
	size_t capacity;
};

/* From the text of a process's or a thread's stat. Returns false for NULL, or any other text. */
bool process_stat_parse(const char *text, struct process_stat *out);

/* Returns false if the process is gone. */
bool process_stat_read(pid_t pid, struct process_stat *out);

/* Each appends every process that is visible. */
void process_list_ids(struct number_list *pids);
void process_stat_read_all(struct process_stat_list *list);
