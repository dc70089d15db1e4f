#include "agent/unwind/step.h"

#include "agent/unwind/expression.h"

/* Leaves *out alone, and returns false, if the value cannot be had. */
static bool recover(const struct register_rule *rule, const struct expression_context *context,
		    uint64_t *out)
{
	uint64_t address = context->cfa + (uint64_t)(int64_t)rule->offset;

	switch (rule->recovery) {
	case RECOVER_SAVED:
		return stack_copy_read(context->stack, address, out);
	case RECOVER_VALUE:
		*out = address;
		return true;
	case RECOVER_REGISTER:
		*out = context->registers->values[rule->offset];
		return true;
	default:
		return expression_load(&rule->expression, context, out);
	}
}

enum unwind_result unwind_step(const struct unwind_rule *rule, const struct stack_copy *stack,
			       struct registers *registers)
{
	struct expression_context context = {.registers = registers, .stack = stack};
	uint64_t recovered[ARCH_REGISTER_COUNT];
	uint64_t return_address = 0;
	bool has_return_address = false;

	if (rule->is_outermost)
		return UNWIND_OUTERMOST;
	context.cfa = registers->values[rule->cfa_register] + (uint64_t)(int64_t)rule->cfa_offset;
	if (rule->cfa_expression.count &&
	    !expression_evaluate(&rule->cfa_expression, &context, &context.cfa))
		return UNWIND_BAD_RULE;
	/* Stacks grow down, but a signal handler may run on a stack of its own. */
	if (context.cfa < registers->values[ARCH_STACK_POINTER] && !rule->is_signal)
		return UNWIND_BAD_RULE;

	/*
	 * A register that cannot be read keeps its value. That is right in an epilogue, where the
	 * rule still points at the slot that it was just popped from, below the copy.
	 */
	for (uint8_t i = 0; i < rule->register_count; i++) {
		const struct register_rule *saved = &rule->registers[i];

		if (!recover(saved, &context, &recovered[i])) {
			recovered[i] = registers->values[saved->number];
		} else if (saved->number == ARCH_RETURN_ADDRESS) {
			return_address = recovered[i];
			has_return_address = true;
		}
	}
	if (!has_return_address)
		return UNWIND_OUT_OF_COPY;
	if (return_address == registers->pc && context.cfa == registers->values[ARCH_STACK_POINTER])
		return UNWIND_BAD_RULE;

	registers->values[ARCH_STACK_POINTER] = context.cfa;
	for (uint8_t i = 0; i < rule->register_count; i++)
		registers->values[rule->registers[i].number] = recovered[i];
	registers->pc = return_address;
	return UNWIND_STEPPED;
}

struct quick_rule quick_rule_from(const struct unwind_rule *rule)
{
	struct quick_rule quick = {.cfa_offset = rule->cfa_offset,
				   .cfa_register = rule->cfa_register};

	if (rule->is_outermost || rule->is_signal || rule->cfa_expression.count ||
	    (rule->cfa_register != ARCH_STACK_POINTER && rule->cfa_register != ARCH_FRAME_POINTER))
		return quick;
	for (uint8_t i = 0; i < rule->register_count; i++) {
		const struct register_rule *saved = &rule->registers[i];

		if (saved->recovery != RECOVER_SAVED || saved->number == ARCH_STACK_POINTER ||
		    saved->offset >= 0 || saved->offset < INT16_MIN)
			return (struct quick_rule){0};
		if (saved->number == ARCH_FRAME_POINTER)
			quick.frame_pointer_offset = (int16_t)saved->offset;
		if (saved->number == ARCH_RETURN_ADDRESS)
			quick.is_usable = saved->offset == -(int32_t)sizeof(uint64_t);
	}
	return quick;
}
