/* Unwind rules with DWARF expressions, and the rules that are worked out from bare code. */
#include "agent/unwind/code_scan.h"
#include "agent/unwind/frame_size.h"
#include "agent/unwind/step.h"
#include "tests/fuzz/fuzz.h"

enum {
	OPERATION_LIMIT = 48,
	RULE_LIMIT = 4,
	STACK_ADDRESS = 0x100,
	CODE_ADDRESS = 0x1000,
};

static struct expression read_expression(struct cursor *input, Dwarf_Op *operations)
{
	size_t count = 1 + cursor_u8(input) % OPERATION_LIMIT;

	for (size_t i = 0; i < count; i++) {
		operations[i].atom = cursor_u8(input);
		operations[i].number = cursor_uleb(input);
		operations[i].number2 = cursor_uleb(input);
	}
	return (struct expression){operations, count};
}

/* Register numbers are within the architecture's, as unwind_rule_from_cfi() makes sure. */
static struct unwind_rule read_rule(struct cursor *input, const struct arch *arch,
				    Dwarf_Op operations[][OPERATION_LIMIT])
{
	struct unwind_rule rule = {.return_address = arch->return_address};

	rule.cfa_register = cursor_u8(input) % arch->register_count;
	rule.cfa_offset = (int32_t)cursor_u32(input);
	rule.is_signal = cursor_u8(input) & 1;
	rule.register_count = cursor_u8(input) % (RULE_LIMIT + 1);
	if (cursor_u8(input) & 1)
		rule.cfa_expression = read_expression(input, operations[RULE_LIMIT]);
	for (size_t i = 0; i < rule.register_count; i++) {
		struct register_rule *saved = &rule.registers[i];

		saved->number = cursor_u8(input) % arch->register_count;
		saved->recovery = cursor_u8(input) % (RECOVER_EXPRESSION + 1);
		saved->offset = (int32_t)cursor_u32(input);
		if (saved->recovery == RECOVER_REGISTER)
			saved->offset = (int32_t)((uint32_t)saved->offset % arch->register_count);
		if (saved->recovery == RECOVER_EXPRESSION)
			saved->expression = read_expression(input, operations[i]);
	}
	return rule;
}

static void follow(const struct arch *arch, const struct unwind_rule *rule, struct cursor bytes)
{
	const struct stack_copy stack = {STACK_ADDRESS, bytes.next, bytes.left};
	struct quick_rule quick = quick_rule_from(arch, rule);
	struct registers before = {CODE_ADDRESS};
	uint64_t saved_at = 0;

	for (size_t i = 0; i < ARCH_REGISTER_LIMIT; i++)
		before.values[i] = STACK_ADDRESS + (i == arch->stack_pointer ? 0 : 8 * i);

	struct registers after = before;

	if (unwind_step(arch, rule, &stack, &after) != UNWIND_STEPPED &&
	    memcmp(&before, &after, sizeof(before)) != 0)
		abort();
	if (quick.is_usable)
		unwind_step_quickly(quick, &stack, &before, &saved_at);
}

static void scan(const struct arch *arch, struct cursor input)
{
	uint64_t address = CODE_ADDRESS + cursor_u8(&input) * arch->instructions->unit_bytes;
	bool is_after_call = cursor_u8(&input) & 1;
	const struct code_view code = {input.next, input.left, CODE_ADDRESS};
	struct unwind_rule rule;
	uint32_t frame_bytes = 0;

	if (code_scan_find_rule(arch, &code, address, is_after_call, &rule))
		follow(arch, &rule, input);
	frame_size_at(arch->instructions, &code, address, &frame_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct cursor input = cursor_over(bytes, size);
	uint8_t choice = cursor_u8(&input);
	const struct arch *arch = choice & 1 ? &arch_aarch64 : &arch_x86_64;
	Dwarf_Op operations[RULE_LIMIT + 1][OPERATION_LIMIT];

	if (choice & 2) {
		scan(arch, input);
	} else {
		struct unwind_rule rule = read_rule(&input, arch, operations);

		follow(arch, &rule, input);
	}
	return 0;
}
