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

const struct register_rule *unwind_rule_find(const struct unwind_rule *rule, uint16_t number)
{
	for (uint8_t i = 0; i < rule->register_count; i++) {
		if (rule->registers[i].number == number)
			return &rule->registers[i];
	}
	return NULL;
}

struct unwind_rule unwind_rule_plain(const struct arch *arch, uint8_t cfa_register,
				     int32_t cfa_offset)
{
	struct unwind_rule rule = {.cfa_register = cfa_register,
				   .cfa_offset = cfa_offset,
				   .return_address = arch->return_address};

	if (!arch->has_link_register)
		unwind_rule_add_saved(&rule, arch->return_address, -WORD_BYTES);
	return rule;
}

struct unwind_rule unwind_rule_frame_pointer(const struct arch *arch)
{
	struct unwind_rule rule = unwind_rule_plain(arch, arch->frame_pointer, 2 * WORD_BYTES);

	if (arch->has_link_register)
		unwind_rule_add_saved(&rule, arch->return_address, -WORD_BYTES);
	unwind_rule_add_saved(&rule, arch->frame_pointer, -2 * WORD_BYTES);
	return rule;
}

bool unwind_rule_keeps_frame_pointer(const struct arch *arch, const struct unwind_rule *rule)
{
	/* A chain does not say whether code that was interrupted had a frame, so it ends here. */
	if (rule->is_signal)
		return false;
	if (rule->cfa_register == arch->frame_pointer || !arch->has_link_register)
		return rule->cfa_register == arch->frame_pointer;

	/* GCC goes on describing such a frame by the stack pointer. */
	const struct register_rule *pointer = unwind_rule_find(rule, arch->frame_pointer);
	const struct register_rule *link = unwind_rule_find(rule, arch->return_address);

	return pointer && link && pointer->recovery == RECOVER_SAVED &&
	       link->recovery == RECOVER_SAVED &&
	       link->offset - (int64_t)pointer->offset == WORD_BYTES;
}

static bool read_cfa(const struct arch *arch, Dwarf_Frame *frame, struct unwind_rule *rule)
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
	return operations[0].number < arch->register_count;
}

/* libdw spells the simple rules as short expressions in the caller's own array. */
static bool read_simple_rule(const struct arch *arch, const Dwarf_Op *operations, size_t count,
			     struct register_rule *rule)
{
	if (operations[0].atom == DW_OP_regx) {
		rule->recovery = RECOVER_REGISTER;
		rule->offset = (int32_t)operations[0].number;
		return operations[0].number < arch->register_count;
	}
	rule->recovery =
		operations[count - 1].atom == DW_OP_stack_value ? RECOVER_VALUE : RECOVER_SAVED;
	if (count > 1 && operations[1].atom == DW_OP_plus_uconst)
		rule->offset = (int32_t)operations[1].number;
	return true;
}

static bool read_register(const struct arch *arch, Dwarf_Frame *frame, uint16_t number,
			  struct unwind_rule *rule)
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
		rule->is_outermost |= number == arch->return_address &&
				      number == rule->return_address && operations == simple;
		return true;
	}
	if (operations != simple)
		found.expression = (struct expression){operations, count};
	else if (!read_simple_rule(arch, operations, count, &found))
		return false;

	bool is_implied = number == arch->stack_pointer && found.recovery == RECOVER_VALUE &&
			  found.offset == 0;

	if (!is_implied)
		rule->registers[rule->register_count++] = found;
	return true;
}

bool unwind_rule_from_cfi(const struct arch *arch, Dwarf_CFI *cfi, uint64_t elf_addr,
			  struct unwind_rule *out, uint64_t *end)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;

	*out = (struct unwind_rule){0};
	if (!cfi || dwarf_cfi_addrframe(cfi, elf_addr, &frame) != 0)
		return false;

	/* The start that libdw gives is too early after DW_CFA_restore_state, so it is not used. */
	int return_address = dwarf_frame_info(frame, NULL, end, &out->is_signal);

	if (return_address < 0 || return_address >= arch->register_count)
		return false;
	out->return_address = (uint8_t)return_address;
	for (unsigned number = 0; number < arch->register_count; number++) {
		if (!read_register(arch, frame, number, out))
			return false;
	}
	return read_cfa(arch, frame, out) || out->is_outermost;
}
