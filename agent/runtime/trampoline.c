#include "agent/runtime/trampoline.h"

#include <dwarf.h>

#define STACK_POINTER DW_OP_breg7 /* rsp */
#define FRAME_POINTER DW_OP_breg6 /* rbp */

/* It takes at most one word of stack, and the caller's stack pointer is a multiple of 16. */
static const Dwarf_Op callers_stack_pointer[] = {
	{STACK_POINTER, 16}, {DW_OP_consts, (Dwarf_Word)-16}, {DW_OP_and}};

/* fp + (fp == sp) * (*sp - fp): newer versions push it into that word, and point it there. */
static const Dwarf_Op callers_frame_pointer[] = {
	{FRAME_POINTER}, {FRAME_POINTER}, {STACK_POINTER},    {DW_OP_eq},
	{STACK_POINTER}, {DW_OP_deref},	  {FRAME_POINTER},    {DW_OP_minus},
	{DW_OP_mul},	 {DW_OP_plus},	  {DW_OP_stack_value}};

static struct unwind_rule rule_for_x86_64(const struct arch *arch)
{
	struct unwind_rule rule = unwind_rule_plain(arch, arch->stack_pointer, 0);

	rule.cfa_expression =
		(struct expression){callers_stack_pointer, ARRAY_LENGTH(callers_stack_pointer)};
	rule.registers[rule.register_count++] = (struct register_rule){
		.number = arch->frame_pointer,
		.recovery = RECOVER_EXPRESSION,
		.expression = {callers_frame_pointer, ARRAY_LENGTH(callers_frame_pointer)},
	};
	return rule;
}

/* Its frame is nothing but the record of a frame pointer. */
static struct unwind_rule rule_for_aarch64(const struct arch *arch)
{
	struct unwind_rule rule = unwind_rule_frame_pointer(arch);

	rule.cfa_register = arch->stack_pointer;
	return rule;
}

struct unwind_rule python_trampoline_rule(const struct arch *arch)
{
	return arch == &arch_aarch64 ? rule_for_aarch64(arch) : rule_for_x86_64(arch);
}
