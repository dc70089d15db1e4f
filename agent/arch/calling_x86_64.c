#include <Zydis/Zydis.h>

#include "agent/arch/calling.h"
#include "core/disasm/architecture.h"

enum {
	RAX = 0,
	SYSCALL_BYTES = 2,
	LOOK_BACK_BYTES = 64,
};

static const struct call_site unknown_site = {SYSCALL_UNKNOWN, -1};

/* The DWARF number of the general register that an operand is, or is part of; or -1. */
static int32_t register_number(const ZydisDecodedOperand *operand)
{
	static const uint8_t by_id[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return -1;

	ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value);

	return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64
		       ? by_id[ZydisRegisterGetId(whole)]
		       : -1;
}

static struct call_site assigned(ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands)
{
	/* The call itself overwrites rcx and r11. */
	const uint32_t lost = 1U << RAX | 1U << 2 | 1U << 11;
	int32_t source = register_number(&operands[1]);

	if (mnemonic == ZYDIS_MNEMONIC_XOR && source == RAX)
		return (struct call_site){0, -1};
	if (mnemonic != ZYDIS_MNEMONIC_MOV)
		return unknown_site;
	if (operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return (struct call_site){(int32_t)(operands[1].imm.value.u & INT32_MAX), -1};
	return source < 0 || (lost >> source & 1) ? unknown_site
						  : (struct call_site){SYSCALL_UNKNOWN, source};
}

static struct call_site follow(struct call_site site, const ZydisDecodedInstruction *decoded,
			       const ZydisDecodedOperand *operands)
{
	ZydisInstructionCategory category = decoded->meta.category;

	if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_RET ||
	    category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_SYSCALL)
		return unknown_site;
	for (size_t i = 0; i < decoded->operand_count; i++) {
		int32_t written = operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
					  ? register_number(&operands[i])
					  : -1;

		if (written == RAX)
			return assigned(decoded->mnemonic, operands);
		if (written >= 0 && written == site.in_register)
			site = unknown_site;
	}
	return site;
}

/* Returns false unless the instructions from `at` on end exactly at `end`. */
static bool follow_up_to(const struct code_view *code, size_t at, size_t end, struct call_site *out)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
	ZydisDecodedInstruction decoded = {0};
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (*out = unknown_site; at < end; at += decoded.length) {
		if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code->bytes + at, end - at,
						       &decoded, operands)))
			return false;
		*out = follow(*out, &decoded, operands);
	}
	return true;
}

/* Decoding that starts in the middle of an instruction falls into step within a few. */
struct call_site call_site_x86_64(const struct code_view *code, uint64_t return_address)
{
	uint64_t end = return_address - SYSCALL_BYTES - code->address;
	struct instruction last;
	struct call_site site;

	if (!architecture_x86_64.decode(code, return_address - SYSCALL_BYTES, &last) ||
	    !last.is_system_call)
		return unknown_site;
	for (size_t at = end > LOOK_BACK_BYTES ? end - LOOK_BACK_BYTES : 0; at < end; at++) {
		if (follow_up_to(code, at, end, &site))
			return site;
	}
	return unknown_site;
}
