#include <Zydis/Zydis.h>

#include "core/disasm/instruction.h"

static enum instruction_flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return FLOW_BRANCH;
	case ZYDIS_CATEGORY_UNCOND_BR:
		return FLOW_JUMP;
	case ZYDIS_CATEGORY_CALL:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
		return FLOW_RETURN;
	default:
		break;
	}

	ZydisMnemonic mnemonic = decoded->mnemonic;
	bool traps = mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3 ||
		     mnemonic == ZYDIS_MNEMONIC_HLT;

	return traps ? FLOW_TRAP : FLOW_NEXT;
}

static bool is_rip_relative(const ZydisDecodedInstruction *decoded)
{
	return (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) && decoded->raw.modrm.mod == 0 &&
	       decoded->raw.modrm.rm == 5;
}

bool instruction_decode(const struct code_view *code, uint64_t address, struct instruction *out)
{
	const ZydisInstructionAttributes repeats =
		ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
	uint64_t offset = address - code->address;
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (offset >= code->size ||
	    ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code->bytes + offset,
						      code->size - offset, &decoded)))
		return false;

	uint64_t next = address + decoded.length;

	*out = (struct instruction){
		.size = decoded.length,
		.flow = flow_of(&decoded),
		.is_repeated = decoded.attributes & repeats,
	};
	if (decoded.raw.imm[0].is_relative)
		out->target = next + (uint64_t)decoded.raw.imm[0].value.s;
	else if (out->flow != FLOW_NEXT && is_rip_relative(&decoded))
		out->target_slot = next + (uint64_t)decoded.raw.disp.value;
	return true;
}
