#include "core/disasm/aarch64.h"

#include <elf.h>

#include "agent/arch/arch.h"

enum {
	CALL_NUMBER_REGISTER = 8,
	FIRST_PRESERVED = 19,
	REGISTER_COUNT = AARCH64_PC + 1,
};

/* perf's numbers are DWARF's: x0 to x30, sp, pc. */
static void read_registers(struct cursor sampled, struct registers *out)
{
	cursor_copy(&sampled, out->values, REGISTER_COUNT * sizeof(uint64_t));
	out->pc = out->values[AARCH64_PC];
}

static struct call_site call_site(const struct code_view *code, uint64_t return_address)
{
	struct instruction last;

	if (!architecture_aarch64.decode(code, return_address - AARCH64_WORD_BYTES, &last))
		return (struct call_site){SYSCALL_UNKNOWN, -1};
	return last.is_system_call ? (struct call_site){SYSCALL_UNKNOWN, CALL_NUMBER_REGISTER}
				   : (struct call_site){SYSCALL_NONE, -1};
}

/* The kernel leaves the registers as they were until the call returns, so only the code tells. */
static bool is_in_system_call(const struct registers *registers, struct call_site site)
{
	(void)registers;
	return site.number != SYSCALL_NONE;
}

const struct arch arch_aarch64 = {
	.instructions = &architecture_aarch64,
	.elf_machine = EM_AARCH64,
	.register_count = REGISTER_COUNT,
	.frame_pointer = AARCH64_FP,
	.stack_pointer = AARCH64_SP,
	.return_address = AARCH64_LR,
	.call_arguments = {0, 1, 2, 3, 4, 5},
	.preserved_registers = (1ULL << AARCH64_SP) - (1ULL << FIRST_PRESERVED),
	.has_link_register = true,
	.sampled_register_mask = (1ULL << REGISTER_COUNT) - 1,
	.call_slot_relocations = {R_AARCH64_JUMP_SLOT, R_AARCH64_GLOB_DAT, R_AARCH64_IRELATIVE},
	.read_registers = read_registers,
	.computed_address = aarch64_computed_address,
	.call_site = call_site,
	.is_in_system_call = is_in_system_call,
};
