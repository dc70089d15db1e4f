#include <Zydis/Zydis.h>

#include "core/base/scope.h"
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

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

/* The DWARF number of a whole general register, or -1. */
static int register_number(const ZydisDecodedOperand *operand)
{
	static const ZydisRegister by_number[] = {
		ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RDX, ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_RBX,
		ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RSP,
		ZYDIS_REGISTER_R8,  ZYDIS_REGISTER_R9,	ZYDIS_REGISTER_R10, ZYDIS_REGISTER_R11,
		ZYDIS_REGISTER_R12, ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15,
	};

	for (size_t i = 0; i < ARRAY_LENGTH(by_number); i++) {
		if (is_register(operand, by_number[i]))
			return (int)i;
	}
	return -1;
}

static bool is_offset_from(const ZydisDecodedOperand *operand, ZydisRegister base)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == base &&
	       operand->mem.index == ZYDIS_REGISTER_NONE;
}

static struct stack_effect effect_on_stack_pointer(ZydisMnemonic mnemonic,
						   const ZydisDecodedOperand *source)
{
	bool is_constant = source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

	if (mnemonic == ZYDIS_MNEMONIC_ADD && is_constant)
		return (struct stack_effect){STACK_MOVE, source->imm.value.s};
	if (mnemonic == ZYDIS_MNEMONIC_SUB && is_constant)
		return (struct stack_effect){STACK_MOVE, -source->imm.value.s};
	if (mnemonic == ZYDIS_MNEMONIC_LEA && is_offset_from(source, ZYDIS_REGISTER_RSP))
		return (struct stack_effect){STACK_MOVE, source->mem.disp.value};
	if (mnemonic == ZYDIS_MNEMONIC_LEA && is_offset_from(source, ZYDIS_REGISTER_RBP))
		return (struct stack_effect){STACK_FROM_FRAME, source->mem.disp.value};
	if (mnemonic == ZYDIS_MNEMONIC_MOV && is_register(source, ZYDIS_REGISTER_RBP))
		return (struct stack_effect){STACK_FROM_FRAME};
	return (struct stack_effect){STACK_UNPREDICTABLE};
}

static struct stack_effect effect_of_move(const ZydisDecodedOperand *target,
					  const ZydisDecodedOperand *source)
{
	if (is_register(target, ZYDIS_REGISTER_RBP) && is_register(source, ZYDIS_REGISTER_RSP))
		return (struct stack_effect){STACK_SET_FRAME};
	if (is_offset_from(source, ZYDIS_REGISTER_RSP))
		return (struct stack_effect){STACK_LOAD, source->mem.disp.value,
					     register_number(target)};
	return (struct stack_effect){STACK_UNTOUCHED};
}

struct stack_effect instruction_stack_effect(const struct code_view *code, uint64_t address)
{
	uint64_t offset = address - code->address;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
	ZydisDecodedInstruction decoded = {0};
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderDecodeFull(&decoder, code->bytes + offset, code->size - offset, &decoded,
			       operands);
	if (is_register(&operands[0], ZYDIS_REGISTER_RSP) && decoded.operand_count_visible > 0 &&
	    (operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
		return effect_on_stack_pointer(decoded.mnemonic, &operands[1]);
	switch (decoded.mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFQ:
		return (struct stack_effect){STACK_MOVE, -(int64_t)sizeof(uint64_t)};
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFQ:
		return (struct stack_effect){STACK_POP, 0, register_number(&operands[0])};
	case ZYDIS_MNEMONIC_LEAVE:
		return (struct stack_effect){STACK_LEAVE};
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_ENDBR64:
		return (struct stack_effect){STACK_PADDING};
	case ZYDIS_MNEMONIC_MOV:
		return effect_of_move(&operands[0], &operands[1]);
	default:
		return (struct stack_effect){STACK_UNTOUCHED};
	}
}
