/*
 * Why a thread is blocked, from /proc alone. The thread is never stopped or disturbed. A look takes
 * some ten microseconds, but can wait for a process that is in exec.
 */
#pragma once

#include "agent/waiting/wait_cause.h"

struct blocked_thread {
	struct system_call call; /* SYSCALL_UNKNOWN if `denial` is set */
	uint64_t stack_pointer;
	uint64_t pc;
	struct call_facts facts;
	enum kernel_hint hint;
	struct wait_cause cause;
	uint64_t futex_addr; /* 0 unless it waits on one */

	/* The errno with which its system call was kept from us, or 0. The cause is then coarser.
	 */
	int denial;
};

/* Returns false if the thread runs, is ready to, or is gone. Any thread may call it. */
bool blocked_thread_read(uint32_t pid, uint32_t tid, struct blocked_thread *out);

/* The same in two steps. This gives only the call, the registers and any denial. */
bool blocked_thread_glance(uint32_t pid, uint32_t tid, struct blocked_thread *out);

/* A glance at the text of /proc/PID/task/TID/syscall. It does no I/O. */
bool blocked_thread_parse(const char *line, struct blocked_thread *out);

/* Adds the facts, the cause and the futex to a glance. */
void blocked_thread_explain(uint32_t pid, uint32_t tid, struct blocked_thread *thread);
