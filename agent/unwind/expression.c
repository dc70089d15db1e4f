#include "agent/unwind/expression.h"

#include <dwarf.h>

enum {
	DEPTH_LIMIT = 32
};

/* There are no branches: compilers emit none in call frame information, and so it always ends. */
struct machine {
	const struct expression_context *context;
	uint64_t values[DEPTH_LIMIT];
	size_t depth;
	bool failed;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth == DEPTH_LIMIT)
		machine->failed = true;
	else
		machine->values[machine->depth++] = value;
}

static uint64_t pick(struct machine *machine, uint64_t from_top)
{
	if (from_top < machine->depth)
		return machine->values[machine->depth - 1 - from_top];
	machine->failed = true;
	return 0;
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = pick(machine, 0);

	machine->depth -= machine->depth > 0;
	return value;
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
	if (number < ARCH_REGISTER_LIMIT)
		push(machine, machine->context->registers->values[number] + offset);
	else
		machine->failed = true;
}

static void dereference(struct machine *machine)
{
	uint64_t value = 0;

	machine->failed |= !stack_copy_read(machine->context->stack, pop(machine), &value);
	push(machine, value);
}

static uint64_t combine(struct machine *machine, uint8_t atom, uint64_t left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		return left + right;
	case DW_OP_minus:
		return left - right;
	case DW_OP_mul:
		return left * right;
	case DW_OP_and:
		return left & right;
	case DW_OP_or:
		return left | right;
	case DW_OP_xor:
		return left ^ right;
	case DW_OP_shl:
		return right < 64 ? left << right : 0;
	case DW_OP_shr:
		return right < 64 ? left >> right : 0;
	case DW_OP_eq:
		return left == right;
	case DW_OP_ne:
		return left != right;
	case DW_OP_lt:
		return (int64_t)left < (int64_t)right;
	case DW_OP_le:
		return (int64_t)left <= (int64_t)right;
	case DW_OP_gt:
		return (int64_t)left > (int64_t)right;
	case DW_OP_ge:
		return (int64_t)left >= (int64_t)right;
	default:
		machine->failed = true;
		return 0;
	}
}

static void apply_to_top_two(struct machine *machine, uint8_t atom)
{
	uint64_t right = pop(machine);
	uint64_t left = pop(machine);

	if (atom == DW_OP_swap) {
		push(machine, right);
		push(machine, left);
	} else {
		push(machine, combine(machine, atom, left, right));
	}
}

static void apply(struct machine *machine, const Dwarf_Op *operation)
{
	switch (operation->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(machine, operation->atom - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(machine, operation->number);
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(machine, operation->atom - DW_OP_breg0, operation->number);
		break;
	case DW_OP_bregx:
		push_register(machine, operation->number, operation->number2);
		break;
	case DW_OP_call_frame_cfa:
		push(machine, machine->context->cfa);
		break;
	case DW_OP_plus_uconst:
		push(machine, pop(machine) + operation->number);
		break;
	case DW_OP_deref:
		dereference(machine);
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(machine, pick(machine, operation->atom == DW_OP_over));
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_nop:
	case DW_OP_stack_value:
		break;
	default:
		apply_to_top_two(machine, operation->atom);
	}
}

bool expression_evaluate(const struct expression *expression,
			 const struct expression_context *context, uint64_t *out)
{
	struct machine machine = {.context = context};

	for (size_t i = 0; i < expression->count && !machine.failed; i++)
		apply(&machine, &expression->operations[i]);

	uint64_t result = pop(&machine);

	if (!machine.failed)
		*out = result;
	return !machine.failed;
}

bool expression_load(const struct expression *expression, const struct expression_context *context,
		     uint64_t *out)
{
	uint64_t address = 0;

	if (expression->operations[expression->count - 1].atom == DW_OP_stack_value)
		return expression_evaluate(expression, context, out);
	return expression_evaluate(expression, context, &address) &&
	       stack_copy_read(context->stack, address, out);
}
