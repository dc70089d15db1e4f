#include <elf.h>
#include <errno.h>

#include "agent/arch/arch.h"
#include "core/base/scope.h"

/* DWARF's numbers: the psABI, figure 3.36. */
enum {
	RAX,
	RDX,
	RCX,
	RBX,
	RSI,
	RDI,
	RBP,
	RSP,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15,
	RIP,
	REGISTER_COUNT
};

/* perf numbers the first nine of these from 0, and the others from 16: see its asm/perf_regs.h. */
#define SAMPLED_MASK 0xff01ff
static const uint8_t sampled_registers[REGISTER_COUNT] = {
	RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP, R8, R9, R10, R11, R12, R13, R14, R15};

static void read_registers(struct cursor sampled, struct registers *out)
{
	uint64_t values[REGISTER_COUNT] = {0};

	cursor_copy(&sampled, values, sizeof(values));
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		out->values[sampled_registers[i]] = values[i];
	out->pc = out->values[RIP];
}

static uint64_t computed_address(const struct code_view *code, uint64_t address)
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

/* The kernel's entry code puts this where the result will be. */
static bool is_in_system_call(const struct registers *registers, struct call_site site)
{
	(void)site;
	return registers->values[RAX] == (uint64_t)-ENOSYS;
}

const struct arch arch_x86_64 = {
	.instructions = &architecture_x86_64,
	.elf_machine = EM_X86_64,
	.register_count = REGISTER_COUNT,
	.frame_pointer = RBP,
	.stack_pointer = RSP,
	.return_address = RIP,
	.call_arguments = {RDI, RSI, RDX, R10, R8, R9},
	.preserved_registers = 1 << RBX | 1 << RBP | 1 << R12 | 1 << R13 | 1 << R14 | 1 << R15,
	.sampled_register_mask = SAMPLED_MASK,
	.call_slot_relocations = {R_X86_64_JUMP_SLOT, R_X86_64_GLOB_DAT, R_X86_64_IRELATIVE},
	.read_registers = read_registers,
	.computed_address = computed_address,
	.call_site = call_site_x86_64,
	.is_in_system_call = is_in_system_call,
};
