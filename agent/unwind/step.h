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

enum unwind_result {
	UNWIND_STEPPED,
	UNWIND_OUTERMOST,   /* there is no caller: the stack is whole */
	UNWIND_OUT_OF_COPY, /* the caller's frame is not in the copy */
	UNWIND_BAD_RULE,    /* the rule cannot be followed, or leads nowhere */
};

/*
 * Replaces the registers with the caller's. They are left unchanged unless it stepped. The new `pc`
 * may still carry a signature in its high bits.
 */
enum unwind_result unwind_step(const struct arch *arch, const struct unwind_rule *rule,
			       const struct stack_copy *stack, struct registers *registers);

/*
 * Nearly every frame is found from the stack pointer or the frame pointer alone. This is the part
 * of a rule that follows just those two and the return address.
 */
struct quick_rule {
	int32_t cfa_offset;
	int16_t frame_pointer_offset; /* from the CFA; 0 if it is not saved */
	int16_t return_address_offset;
	uint8_t cfa_register;
	uint8_t stack_pointer;
	bool is_usable;
};

struct quick_rule quick_rule_from(const struct arch *arch, const struct unwind_rule *rule);

/*
 * Like unwind_step(), but the other registers go stale, so only quick steps can follow. A saved
 * frame pointer is seldom needed and would be a cache miss, so it is not read: `*saved_at` tells
 * where it is.
 */
static inline enum unwind_result unwind_step_quickly(struct quick_rule rule,
						     const struct stack_copy *stack,
						     struct registers *registers,
						     uint64_t *saved_at)
{
	uint64_t cfa = registers->values[rule.cfa_register] + (uint64_t)(int64_t)rule.cfa_offset;
	uint64_t slot = cfa + (uint64_t)(int64_t)rule.frame_pointer_offset;

	if (cfa <= registers->values[rule.stack_pointer])
		return UNWIND_BAD_RULE;
	if (!stack_copy_read(stack, cfa + (uint64_t)(int64_t)rule.return_address_offset,
			     &registers->pc))
		return UNWIND_OUT_OF_COPY;
	/* In an epilogue, the slot may be popped already. */
	if (rule.frame_pointer_offset && slot >= stack->address)
		*saved_at = slot;
	registers->values[rule.stack_pointer] = cfa;
	return UNWIND_STEPPED;
}
