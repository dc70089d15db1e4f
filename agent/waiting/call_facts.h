/* What the arguments of a blocked system call refer to. */
#pragma once

#include <stdbool.h>

#include "agent/unwind/step.h"
#include "agent/waiting/descriptor_kind.h"
#include "agent/waiting/system_call.h"

/* What the operation and the expected value suggest. A named stack knows better. */
enum futex_use {
	FUTEX_USE_NONE,
	FUTEX_USE_CONDITION,
	FUTEX_USE_LOCK,
	FUTEX_USE_RWLOCK, /* glibc's */
	FUTEX_USE_JOIN,
};

/* It has no padding, so it can be part of a key. */
struct call_facts {
	uint8_t descriptor; /* enum descriptor_kind: of the one that it uses */
	uint8_t watched;    /* enum descriptor_kind: of those that poll or select watches */
	uint8_t futex;	    /* enum futex_use */
	bool has_timeout;
	bool locks_file;
};

struct blocked_call {
	struct descriptor_owner owner;
	struct system_call call;
	struct stack_copy stack; /* as it was when the thread blocked; may have no bytes */
	uint64_t stack_pointer;
};

/*
 * Looks at the thread's descriptors and memory, as far as the caller may. For SYSCALL_UNKNOWN it
 * gathers whatever the arguments could mean.
 */
struct call_facts call_facts_gather(const struct blocked_call *blocked);

/* Whether the arguments can hardly be any but those of a wait on a futex. */
bool call_looks_like_futex(const struct system_call *call);
