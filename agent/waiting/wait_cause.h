/* The one classifier, for threads seen through /proc and for samples of context switches. */
#pragma once

#include "agent/waiting/call_facts.h"
#include "core/profile/waiting.h"

/* What a function of the kernel says about a thread that sleeps under it. Later ones say more. */
enum kernel_hint {
	HINT_NONE,
	HINT_WORKER, /* a thread of the kernel's own */
	HINT_FAULT,
	HINT_KERNEL_LOCK,
	HINT_DISK,
	HINT_SLEEP,
	HINT_POLL,
	HINT_FUTEX,
	HINT_EVENT,
	HINT_CHILD,
	HINT_PIPE,
	HINT_NETWORK,
	HINT_ACCEPT,
	HINT_FILE_LOCK,
	HINT_MEMORY,
	HINT_STOPPED,
};

enum kernel_hint kernel_hint_of(const char *function);

struct wait_cause {
	enum wait_reason reason; /* never REASON_CPU */

	/* It looks like waiting for work or for others: a condition, a join, accept, epoll. */
	bool is_for_others;
};

/* `hint` is the greatest among the kernel's functions that are known. It does no I/O. */
struct wait_cause wait_cause_of(int32_t syscall, struct call_facts facts, enum kernel_hint hint);
