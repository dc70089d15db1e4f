/* What the names in the stack of a blocked thread say about its wait. */
#pragma once

#include "agent/waiting/wait_cause.h"
#include "core/profile/profile.h"

/* Which word of its lock a thread waits on. */
enum lock_layout {
	LAYOUT_ONE_WORD,
	LAYOUT_GLIBC_RWLOCK,
	LAYOUT_RUST_WRITER,
};

/* What a wait on a futex is for, by the library functions around it. */
struct futex_purpose {
	enum wait_reason reason; /* REASON_UNKNOWN if the names do not tell */
	enum lock_layout layout;
	const char *title; /* of a lock whose waiters each have their own futex; or NULL */
};

struct stack_reading {
	enum kernel_hint hint;
	int32_t kernel_syscall; /* by the kernel's entry function, or SYSCALL_UNKNOWN */
	int32_t likely_syscall; /* by any other function */
	struct futex_purpose futex;
};

struct stack_reading stack_reading_of(const struct profile *profile, uint32_t stack);

struct named_frame {
	const char *function;
	const char *module;
	bool is_generated;
};

/* For user frames, leaf first. */
struct futex_purpose futex_purpose_of(const struct named_frame *frames, size_t count);
