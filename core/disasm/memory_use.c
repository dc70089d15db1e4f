#include "core/disasm/memory_use.h"

#include <Zydis/Zydis.h>

bool instruction_modifies_memory(const struct code_view *code)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!code->size || ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code->bytes, code->size,
							      &decoded, operands)))
		return false;
	for (size_t i = 0; i < decoded.operand_count; i++) {
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
		    (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ) &&
		    (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			return true;
	}
	return false;
}
