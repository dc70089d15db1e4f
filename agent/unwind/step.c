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

enum unwind_result unwind_step(const struct arch *arch, const struct unwind_rule *rule,
			       const struct stack_copy *stack, struct registers *registers)
{
	struct expression_context context = {.registers = registers, .stack = stack};
	uint64_t recovered[ARCH_REGISTER_LIMIT];
	uint64_t return_address = registers->values[rule->return_address];
	bool has_return_address = arch->has_link_register && return_address != UNKNOWN_REGISTER;

	if (rule->is_outermost)
		return UNWIND_OUTERMOST;
	context.cfa = registers->values[rule->cfa_register] + (uint64_t)(int64_t)rule->cfa_offset;
	if (rule->cfa_expression.count &&
	    !expression_evaluate(&rule->cfa_expression, &context, &context.cfa))
		return UNWIND_BAD_RULE;
	/* Stacks grow down, but a signal handler may run on a stack of its own. */
	if (context.cfa < registers->values[arch->stack_pointer] && !rule->is_signal)
		return UNWIND_BAD_RULE;

	/*
	 * A register that cannot be read keeps its value. That is right in an epilogue, where the
	 * rule still points at the slot that it was just popped from, below the copy.
	 */
	for (uint8_t i = 0; i < rule->register_count; i++) {
		const struct register_rule *saved = &rule->registers[i];
		bool is_recovered = recover(saved, &context, &recovered[i]);

		if (!is_recovered)
			recovered[i] = registers->values[saved->number];
		if (saved->number == rule->return_address) {
			return_address = recovered[i];
			has_return_address = is_recovered;
		}
	}
	if (!has_return_address)
		return UNWIND_OUT_OF_COPY;
	if (return_address == registers->pc &&
	    context.cfa == registers->values[arch->stack_pointer])
		return UNWIND_BAD_RULE;

	registers->values[arch->stack_pointer] = context.cfa;
	for (uint8_t i = 0; i < rule->register_count; i++)
		registers->values[rule->registers[i].number] = recovered[i];
	/* The call has overwritten what the caller had there. */
	if (arch->has_link_register && rule->return_address == arch->return_address)
		registers->values[arch->return_address] = UNKNOWN_REGISTER;
	registers->pc = return_address;
	return UNWIND_STEPPED;
}

struct quick_rule quick_rule_from(const struct arch *arch, const struct unwind_rule *rule)
{
	struct quick_rule quick = {.cfa_offset = rule->cfa_offset,
				   .cfa_register = rule->cfa_register,
				   .stack_pointer = arch->stack_pointer};

	if (rule->is_outermost || rule->is_signal || rule->cfa_expression.count ||
	    (rule->cfa_register != arch->stack_pointer &&
	     rule->cfa_register != arch->frame_pointer))
		return quick;
	for (uint8_t i = 0; i < rule->register_count; i++) {
		const struct register_rule *saved = &rule->registers[i];

		if (saved->recovery != RECOVER_SAVED || saved->number == arch->stack_pointer ||
		    saved->offset >= 0 || saved->offset < INT16_MIN)
			return (struct quick_rule){0};
		if (saved->number == arch->frame_pointer)
			quick.frame_pointer_offset = (int16_t)saved->offset;
		if (saved->number == rule->return_address)
			quick.return_address_offset = (int16_t)saved->offset;
	}
	quick.is_usable = quick.return_address_offset != 0;
	return quick;
}
