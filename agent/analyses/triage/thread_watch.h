/* The threads of one process. The kernel forgets a thread's waits and switches when it ends. */
#pragma once

#include "agent/analyses/triage/look.h"

struct watched_thread;

/* Set `pid`, and leave the rest zero. */
struct thread_watch {
	pid_t pid;
	VECTOR(struct watched_thread *) threads;
	bool is_closed;	 /* what its threads wait for may not be read */
	bool needs_list; /* one has ended since the last list */
	int64_t living;
	int64_t explained_ns; /* of the process's CPU time, by the threads that were read */

	/* As of the last reading. */
	int64_t resident_bytes;
	int64_t swapped_bytes;
	int64_t peak_bytes;
};

/* Finds new threads. With `are_old`, what they have done so far does not count. */
void thread_watch_list(struct thread_watch *watch, bool are_old);

/*
 * `cpu_ns` is the process's CPU clock. While the threads that ran lately account for it, the others
 * cannot have run, and their files are not read.
 */
void thread_watch_look(struct thread_watch *watch, struct look *look, int64_t cpu_ns);

/* Takes the last figures of a process that has ended just now, and is not yet reaped. */
void thread_watch_take_last(struct thread_watch *watch, struct look *look);

/* Forgets the time so far. A program that is not yet released has no causes worth keeping. */
void thread_watch_restart(struct thread_watch *watch, bool keeps_causes);

/* For a process that is gone. */
void thread_watch_end(struct thread_watch *watch, struct look *look);

void thread_watch_deinit(struct thread_watch *watch, struct task_files *files);
