/* The words that a recorder and a reader share about waiting. All are part of the run file. */
#pragma once

#include <stdbool.h>

/* Time off the CPU, blocked or runnable; and that plus the time on it. */
#define WAIT_TIME_METRIC "wait-time"
#define WALL_TIME_METRIC "wall-time"

/* What Python's global lock is called in the label of a lock. */
#define GIL_TITLE "GIL"

/* Labels of a sample of waiting. Each has a reason, and the others where they are known. */
#define REASON_LABEL "reason"
#define SYSCALL_LABEL "syscall"
#define LOCK_LABEL "lock"

/* Markers, each a whole stack, for time that was measured but has no code to go to. */
#define UNSEEN_STACK_NAME "[stack not seen]"
#define THREAD_START_NAME "[thread start]"	  /* runnable, before it first ran */
#define UNSAMPLED_CPU_NAME "[unsampled CPU time]" /* running, beyond what the samples stand for */

bool is_wait_marker(const char *function_name);

/* Of a wait whose time was measured, but whose stack and reason are those of a like one. */
#define ATTRIBUTION_LABEL "attribution"
#define ESTIMATED_ATTRIBUTION "estimated"

enum wait_reason {
	REASON_CPU, /* runnable, but not running; under every other reason a thread is blocked */
	REASON_LOCK,
	REASON_DISK,
	REASON_NETWORK, /* any socket */
	REASON_PIPE,	/* also a terminal */
	REASON_SLEEP,
	REASON_CHILD,	  /* for a process or a thread to end */
	REASON_CONDITION, /* for word from another thread: a condition variable, a semaphore */
	REASON_MEMORY,	  /* for swap or reclaim */
	REASON_OTHER,
	REASON_UNKNOWN, /* it was not seen what for */
	REASON_COUNT
};

extern const char *const wait_reason_names[REASON_COUNT];
