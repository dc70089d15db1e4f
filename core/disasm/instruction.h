/* Machine code, as far as the flow of control and the use of the stack need. */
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

enum stack_action {
	STACK_UNTOUCHED,
	STACK_MOVE,	  /* only adds `move` to the stack pointer; a push counts as that */
	STACK_LOAD,	  /* registers, from the stack pointer plus `offset`; then adds `move` */
	STACK_STORE,	  /* the other way */
	STACK_SET_FRAME,  /* sets the frame pointer to the stack pointer plus `offset` */
	STACK_FROM_FRAME, /* sets the stack pointer to the frame pointer plus `offset` */
	STACK_LEAVE,	  /* the same with nothing added, then pops the frame pointer */
	STACK_UNPREDICTABLE,
	STACK_PADDING, /* does nothing: it fills the gap before a function, or starts one */
};

struct stack_effect {
	enum stack_action action;
	int64_t move;
	int64_t offset;
	int numbers[2]; /* DWARF's, for two slots in a row; -1 for what is no general register */
};
