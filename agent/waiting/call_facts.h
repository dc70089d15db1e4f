/* What the arguments of a blocked system call refer to. */
#pragma once

#include <stdbool.h>

#include "agent/unwind/step.h"
#include "agent/waiting/system_call.h"

/* Of those that one call watches, the last in this order counts. */
enum descriptor_kind {
	DESCRIPTOR_UNKNOWN, /* closed by now, or not ours to see */
	DESCRIPTOR_NOTHING, /* an empty set */
	DESCRIPTOR_OTHER,
	DESCRIPTOR_EVENT, /* eventfd, signalfd, inotify; a pipe by which an event loop wakes itself
			   */
	DESCRIPTOR_TIMER,
	DESCRIPTOR_FILE,
	DESCRIPTOR_PROCESS,
	DESCRIPTOR_PIPE, /* also a terminal */
	DESCRIPTOR_SOCKET,
};

/* What the operation and the expected value suggest. A named stack knows better. */
enum futex_use {
	FUTEX_USE_NONE,
	FUTEX_USE_CONDITION,
	FUTEX_USE_LOCK,
	FUTEX_USE_JOIN,
};

/* It has no padding, so it can be part of a key. */
struct call_facts {
	uint8_t descriptor; /* enum descriptor_kind: of the one that it uses */
	uint8_t watched;    /* enum descriptor_kind: of those that it watches */
	uint8_t futex;	    /* enum futex_use */
	bool has_timeout;
	bool locks_file;
};

struct blocked_call {
	uint32_t tid;
	struct system_call call;
	struct stack_copy stack; /* as it was when the thread blocked; may have no bytes */
	uint64_t stack_pointer;
};

/*
 * Looks at the thread's descriptors and memory, as far as the caller may. For SYSCALL_UNKNOWN it
 * gathers whatever the arguments could mean.
 */
struct call_facts call_facts_gather(const struct blocked_call *blocked);

/* The part of that which needs no I/O. */
enum futex_use futex_use_of(const struct blocked_call *blocked);
