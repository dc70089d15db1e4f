/* The processes and threads that are alive, kept in step with the kernel's records. */
#pragma once

#include "agent/recorder/address_space.h"
#include "agent/recorder/harvest.h"
#include "agent/recorder/owner_table.h"
#include "agent/recorder/stack_pages.h"

struct live_process {
	uint32_t pid;
	uint32_t thread_count;
	char name[THREAD_NAME_BYTES];
	bool is_starting; /* in exec: its registers may still be those of the old program */
	struct address_space space;
	struct known_owner owner;
	struct jit_process *jit; /* NULL unless it holds a runtime or generated code */
};

struct live_thread {
	uint32_t tid;
	uint32_t row; /* in the profile; NO_INDEX until it is sampled */
	char name[THREAD_NAME_BYTES];
	int64_t exited_ns; /* 0 while it runs */
	struct live_process *process;
	struct stack_pages stack_pages;
};

struct thread_exit {
	uint32_t tid;
	int64_t time_ns;
};

struct process_table {
	VECTOR(struct live_process *) processes;
	struct map process_by_pid;
	VECTOR(struct live_thread) threads;
	struct map thread_by_tid;
	VECTOR(struct thread_exit) exits; /* oldest first */
};

/* Adds the thread if it is not known. The pointer is valid until the table is next changed. */
struct live_thread *process_table_thread(struct process_table *table, uint32_t pid, uint32_t tid);

void process_table_fork(struct process_table *table, const struct perf_record *record);

/* It stays known for a moment, since events on a CPU go on sampling it while it is torn down. */
void process_table_exit(struct process_table *table, const struct perf_record *record);

/* Handles a new name or an exec, and returns the thread. */
struct live_thread *process_table_rename(struct process_table *table,
					 const struct perf_record *record);

void process_table_deinit(struct process_table *table);
