#include "agent/unwind/rule.h"

#include <dwarf.h>

enum {
	WORD_BYTES = sizeof(uint64_t)
};

void unwind_rule_add_saved(struct unwind_rule *rule, uint16_t number, int32_t offset)
{
	rule->registers[rule->register_count++] = (struct register_rule){
		.number = number, .recovery = RECOVER_SAVED, .offset = offset};
}

struct unwind_rule unwind_rule_plain(uint8_t cfa_register, int32_t cfa_offset)
{
	struct unwind_rule rule = {.cfa_register = cfa_register, .cfa_offset = cfa_offset};

	unwind_rule_add_saved(&rule, ARCH_RETURN_ADDRESS, -WORD_BYTES);
	return rule;
}

struct unwind_rule unwind_rule_frame_pointer(void)
{
	struct unwind_rule rule = unwind_rule_plain(ARCH_FRAME_POINTER, 2 * WORD_BYTES);

	unwind_rule_add_saved(&rule, ARCH_FRAME_POINTER, -2 * WORD_BYTES);
	return rule;
}

static bool read_cfa(Dwarf_Frame *frame, struct unwind_rule *rule)
{
	Dwarf_Op *operations = NULL;
	size_t count = 0;

	if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0)
		return false;
	if (count > 1 || operations[0].atom != DW_OP_bregx) {
		rule->cfa_expression = (struct expression){operations, count};
		return true;
	}
	rule->cfa_register = (uint8_t)operations[0].number;
	rule->cfa_offset = (int32_t)operations[0].number2;
	return operations[0].number < ARCH_REGISTER_COUNT;
}

/* libdw spells the simple rules as short expressions in the caller's own array. */
static bool read_simple_rule(const Dwarf_Op *operations, size_t count, struct register_rule *rule)
{
	if (operations[0].atom == DW_OP_regx) {
		rule->recovery = RECOVER_REGISTER;
		rule->offset = (int32_t)operations[0].number;
		return operations[0].number < ARCH_REGISTER_COUNT;
	}
	rule->recovery =
		operations[count - 1].atom == DW_OP_stack_value ? RECOVER_VALUE : RECOVER_SAVED;
	if (count > 1 && operations[1].atom == DW_OP_plus_uconst)
		rule->offset = (int32_t)operations[1].number;
	return true;
}

static bool read_register(Dwarf_Frame *frame, uint16_t number, struct unwind_rule *rule)
{
	struct register_rule found = {.number = number, .recovery = RECOVER_EXPRESSION};
	Dwarf_Op simple[3];
	Dwarf_Op *operations = NULL;
	size_t count = 0;

	if (dwarf_frame_register(frame, number, simple, &operations, &count) != 0)
		return false;
	/*
	 * "Undefined" counts only for the return address: libdw also says it of rbx when a function
	 * leaves that alone, and the dynamic linker's frames are found through rbx.
	 */
	if (count == 0) {
		rule->is_outermost |= number == ARCH_RETURN_ADDRESS && operations == simple;
		return true;
	}
	if (operations != simple)
		found.expression = (struct expression){operations, count};
	else if (!read_simple_rule(operations, count, &found))
		return false;

	bool is_implied = number == ARCH_STACK_POINTER && found.recovery == RECOVER_VALUE &&
			  found.offset == 0;

	if (!is_implied)
		rule->registers[rule->register_count++] = found;
	return true;
}

bool unwind_rule_from_cfi(Dwarf_CFI *cfi, uint64_t elf_addr, struct unwind_rule *out, uint64_t *end)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;

	*out = (struct unwind_rule){0};
	if (!cfi || dwarf_cfi_addrframe(cfi, elf_addr, &frame) != 0)
		return false;
	/* The start that libdw gives is too early after DW_CFA_restore_state, so it is not used. */
	if (dwarf_frame_info(frame, NULL, end, &out->is_signal) != ARCH_RETURN_ADDRESS)
		return false;
	for (unsigned number = 0; number < ARCH_REGISTER_COUNT; number++) {
		if (!read_register(frame, number, out))
			return false;
	}
	return read_cfa(frame, out) || out->is_outermost;
}
