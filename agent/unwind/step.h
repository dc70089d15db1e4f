/* Unwinding one frame: registers and stack bytes in, the caller's registers out. */
#pragma once

#include "agent/unwind/rule.h"

/* The bytes of a thread's stack, from its stack pointer up. */
struct stack_copy {
	uint64_t address;
	const uint8_t *bytes;
	size_t size;
};

static inline bool stack_copy_read(const struct stack_copy *stack, uint64_t address, uint64_t *out)
{
	uint64_t offset = address - stack->address;

	if (offset >= stack->size || stack->size - offset < sizeof(*out))
		return false;
	memcpy(out, stack->bytes + offset, sizeof(*out));
	return true;
}

/* Starts loading the bytes at `address`. A walk would otherwise miss the cache frame by frame. */
static inline void stack_copy_prefetch(const struct stack_copy *stack, uint64_t address,
				       size_t size)
{
	uint64_t offset = address - stack->address;

	for (uint64_t end = offset + size; offset < end && offset < stack->size; offset += 64)
		__builtin_prefetch(stack->bytes + offset);
}

enum unwind_result {
	UNWIND_STEPPED,
	UNWIND_OUTERMOST,   /* there is no caller: the stack is whole */
	UNWIND_OUT_OF_COPY, /* the caller's frame is not in the copy */
	UNWIND_BAD_RULE,    /* the rule cannot be followed, or leads nowhere */
};

/* Replaces the registers with the caller's. They are left unchanged unless it stepped. */
enum unwind_result unwind_step(const struct unwind_rule *rule, const struct stack_copy *stack,
			       struct registers *registers);
