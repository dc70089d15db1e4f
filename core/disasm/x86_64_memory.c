#include <Zydis/Zydis.h>

#include "core/disasm/memory_step.h"

/* Of a general register of any width, or NO_REGISTER. */
static int8_t number_of(ZydisRegister name)
{
	/* From the order of their encodings to DWARF's. */
	static const int8_t numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	if (ZydisRegisterGetClass(whole) != ZYDIS_REGCLASS_GPR64)
		return NO_REGISTER;
	return numbers[ZydisRegisterGetId(whole)];
}

static int8_t register_of(const ZydisDecodedOperand *operand)
{
	if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
		return NO_REGISTER;
	return number_of(operand->reg.value);
}

static struct linear_sum sum_of(const ZydisDecodedOperand *operand, uint64_t next_address)
{
	if (operand->mem.base == ZYDIS_REGISTER_RIP)
		return linear_offset(IMAGE_REGISTER,
				     (int64_t)next_address + operand->mem.disp.value);
	return (struct linear_sum){number_of(operand->mem.base), number_of(operand->mem.index),
				   INDEX_WHOLE, operand->mem.scale, operand->mem.disp.value};
}

static bool is_plain_access(const ZydisDecodedInstruction *decoded,
			    const ZydisDecodedOperand *operand)
{
	ZydisInstructionCategory category = decoded->meta.category;

	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
	       operand->visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
	       decoded->address_width == 64 && operand->mem.segment != ZYDIS_REGISTER_FS &&
	       operand->mem.segment != ZYDIS_REGISTER_GS && category != ZYDIS_CATEGORY_WIDENOP &&
	       category != ZYDIS_CATEGORY_PREFETCH;
}

static void note_access(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operand,
			uint64_t next_address, struct memory_step *step)
{
	step->size = operand->size / 8;
	step->reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
	step->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
	step->is_atomic = (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
			  decoded->mnemonic == ZYDIS_MNEMONIC_XCHG;
	step->address = sum_of(operand, next_address);
}

/* `base` plus or minus a register or a constant. */
static bool add_operand(int8_t base, const ZydisDecodedOperand *operand, int sign,
			struct linear_sum *out)
{
	*out = linear_offset(base, 0);
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
		out->displacement = (int64_t)(operand->imm.value.u * (uint64_t)sign);
		return true;
	}
	out->index = register_of(operand);
	out->scale = sign;
	return out->index != NO_REGISTER;
}

/* Returns false unless the first operand becomes a linear sum. */
static bool find_value(ZydisMnemonic mnemonic, const ZydisDecodedOperand *operands,
		       uint64_t next_address, struct linear_sum *out)
{
	int8_t own = number_of(operands[0].reg.value);
	bool is_known;

	switch (mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
		return add_operand(own, &operands[1], mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1, out);
	case ZYDIS_MNEMONIC_INC:
	case ZYDIS_MNEMONIC_DEC:
		*out = linear_offset(own, mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1);
		return true;
	case ZYDIS_MNEMONIC_MOV:
		return add_operand(NO_REGISTER, &operands[1], 1, out);
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_CDQE:
		is_known = add_operand(NO_REGISTER, &operands[1], 1, out);
		out->width = INDEX_SIGNED_32;
		return is_known;
	case ZYDIS_MNEMONIC_LEA:
		*out = sum_of(&operands[1], next_address);
		return true;
	case ZYDIS_MNEMONIC_SHL:
		*out = (struct linear_sum){NO_REGISTER, own,
					   .scale = INT64_C(1) << (operands[1].imm.value.u & 31)};
		return operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
		       operands[1].imm.value.u < 32;
	case ZYDIS_MNEMONIC_IMUL:
		is_known = operands[2].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
			   add_operand(NO_REGISTER, &operands[1], 1, out);
		out->scale = operands[2].imm.value.s;
		return is_known;
	default:
		return false;
	}
}

struct memory_step x86_64_memory_step(const struct code_view *code, uint64_t address)
{
	struct memory_step step = {.result = NO_REGISTER};
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
	uint64_t offset = address - code->address;
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (offset >= code->size ||
	    ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code->bytes + offset, code->size - offset,
					       &decoded, operands)))
		return (struct memory_step){.changed_registers = UINT64_MAX, .result = NO_REGISTER};
	for (size_t i = 0; i < decoded.operand_count; i++) {
		const ZydisDecodedOperand *operand = &operands[i];
		int8_t number = register_of(operand);

		if (number != NO_REGISTER && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			step.changed_registers |= UINT64_C(1) << number;
		if (is_plain_access(&decoded, operand))
			note_access(&decoded, operand, address + decoded.length, &step);
	}
	/* The kernel returns its result there. */
	if (decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL)
		step.changed_registers = UINT64_MAX;
	if (operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER && operands[0].size >= 32 &&
	    find_value(decoded.mnemonic, operands, address + decoded.length, &step.value)) {
		step.result = number_of(operands[0].reg.value);
		step.is_narrow = operands[0].size == 32 || decoded.address_width == 32;
	}
	return step;
}
