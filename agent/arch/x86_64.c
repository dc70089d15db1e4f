#include <asm/perf_regs.h>
#include <cpuid.h>
#include <elf.h>
#include <string.h>

#include "agent/arch/arch.h"
#include "core/base/text.h"

const unsigned arch_elf_machine = EM_X86_64;
const struct architecture *const arch_instruction_set = &architecture_x86_64;

/* In the order of a sample, which is by perf's numbers. DWARF's are in the psABI, figure 3.36. */
static const struct {
	uint8_t perf_number;
	uint8_t dwarf_number;
} sampled_registers[] = {
	{PERF_REG_X86_AX, 0},	{PERF_REG_X86_BX, 3},	{PERF_REG_X86_CX, 2},
	{PERF_REG_X86_DX, 1},	{PERF_REG_X86_SI, 4},	{PERF_REG_X86_DI, 5},
	{PERF_REG_X86_BP, 6},	{PERF_REG_X86_SP, 7},	{PERF_REG_X86_IP, 16},
	{PERF_REG_X86_R8, 8},	{PERF_REG_X86_R9, 9},	{PERF_REG_X86_R10, 10},
	{PERF_REG_X86_R11, 11}, {PERF_REG_X86_R12, 12}, {PERF_REG_X86_R13, 13},
	{PERF_REG_X86_R14, 14}, {PERF_REG_X86_R15, 15},
};

uint64_t arch_sampled_register_mask(void)
{
	uint64_t mask = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(sampled_registers); i++)
		mask |= 1ULL << sampled_registers[i].perf_number;
	return mask;
}

void arch_read_registers(struct cursor sampled, struct registers *out)
{
	uint64_t values[ARRAY_LENGTH(sampled_registers)] = {0};

	cursor_copy(&sampled, values, sizeof(values));
	for (size_t i = 0; i < ARRAY_LENGTH(sampled_registers); i++)
		out->values[sampled_registers[i].dwarf_number] = values[i];
	out->pc = out->values[ARCH_RETURN_ADDRESS];
}

bool arch_relocation_fills_call_slot(uint32_t type)
{
	return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
	       type == R_X86_64_IRELATIVE;
}

/* rbx, rbp, and r12 to r15. */
bool arch_register_is_preserved(int number)
{
	return number == 3 || number == ARCH_FRAME_POINTER || (number >= 12 && number <= 15);
}

char *arch_hypervisor_name(void)
{
	const unsigned hypervisor_bit = 1U << 31;
	const unsigned hypervisor_leaf = 0x40000000;
	unsigned highest_leaf = 0;
	unsigned words[4] = {0};

	__cpuid(1, highest_leaf, words[0], words[1], words[2]);
	if (!(words[1] & hypervisor_bit))
		return NULL;
	__cpuid(hypervisor_leaf, highest_leaf, words[0], words[1], words[2]);

	const char *signature = (const char *)words;

	return text_copy(text_equals(signature, "KVMKVMKVM") ? "KVM" : signature);
}

uint64_t arch_computed_address(const struct code_view *code, uint64_t address)
{
	/* lea r64, [rip + disp32]: a REX.W prefix, the opcode, a ModRM byte, the displacement. */
	enum {
		LEA_BYTES = 7
	};
	size_t offset = address - code->address;
	int32_t displacement = 0;

	if (offset >= code->size || code->size - offset < LEA_BYTES)
		return 0;

	const uint8_t *bytes = code->bytes + offset;

	if ((bytes[0] & 0xf8) != 0x48 || bytes[1] != 0x8d || (bytes[2] & 0xc7) != 0x05)
		return 0;
	memcpy(&displacement, bytes + 3, sizeof(displacement));
	return address + LEA_BYTES + (uint64_t)(int64_t)displacement;
}
