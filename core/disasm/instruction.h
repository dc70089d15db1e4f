/* Machine code, as far as the flow of control needs. The functions here are for x86-64. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Borrowed machine code, and the address of its first byte. */
struct code_view {
	const uint8_t *bytes;
	size_t size;
	uint64_t address;
};

enum instruction_flow {
	FLOW_NEXT,
	FLOW_BRANCH, /* to its target, or to the next instruction */
	FLOW_JUMP,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_TRAP,
};

/* Whether the next instruction can run after one of this kind. */
static inline bool flow_goes_on(enum instruction_flow flow)
{
	return flow == FLOW_NEXT || flow == FLOW_BRANCH || flow == FLOW_CALL;
}

struct instruction {
	uint8_t size;
	enum instruction_flow flow;
	uint64_t target;      /* of a direct jump, branch or call; else 0 */
	uint64_t target_slot; /* where an indirect one reads its target, if that is fixed; else 0 */
	bool is_repeated;     /* a string instruction, which an interrupt can stop halfway */
	bool is_padding;      /* does nothing */
	bool is_system_call;
};

/* Returns false if there is no valid instruction at `address`. */
bool instruction_decode(const struct code_view *code, uint64_t address, struct instruction *out);

enum stack_action {
	STACK_UNTOUCHED,
	STACK_MOVE,	  /* adds `amount` to the stack pointer; a push does too */
	STACK_POP,	  /* into register `number` */
	STACK_LOAD,	  /* register `number`, from the stack pointer plus `amount` */
	STACK_SET_FRAME,  /* copies the stack pointer to the frame pointer */
	STACK_FROM_FRAME, /* sets it to the frame pointer plus `amount` */
	STACK_LEAVE,	  /* the same with nothing added, then pops the frame pointer */
	STACK_UNPREDICTABLE,
	STACK_PADDING, /* does nothing: it fills the gap before a function, or starts one */
};

struct stack_effect {
	enum stack_action action;
	int64_t amount;
	int number; /* DWARF's; -1 for what is not a general register */
};

/* What the valid instruction at `address` does to the stack, leaving aside calls and returns. */
struct stack_effect instruction_stack_effect(const struct code_view *code, uint64_t address);
