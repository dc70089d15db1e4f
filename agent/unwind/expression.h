/* The DWARF expressions of call frame information: PLT stubs, signal frames, realigned stacks. */
#pragma once

#include "agent/unwind/step.h"

struct expression_context {
	const struct registers *registers;
	const struct stack_copy *stack;
	uint64_t cfa;
};

/* Gives the expression's result. Returns false, leaving *out alone, if it has none. */
bool expression_evaluate(const struct expression *expression,
			 const struct expression_context *context, uint64_t *out);

/* The same for a register's rule, whose result is an address unless it ends in DW_OP_stack_value.
 */
bool expression_load(const struct expression *expression, const struct expression_context *context,
		     uint64_t *out);
