#include <Zydis/Zydis.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/disasm/architecture.h"

enum {
	TEXT_LIMIT_BYTES = 256
};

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

static bool decode(const struct code_view *code, uint64_t address, struct instruction *out)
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
		.is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP,
		.is_system_call = decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL,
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
		return (struct stack_effect){STACK_FROM_FRAME, .offset = source->mem.disp.value};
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
		return (struct stack_effect){
			STACK_LOAD, 0, source->mem.disp.value, {register_number(target), -1}};
	return (struct stack_effect){STACK_UNTOUCHED};
}

static struct stack_effect stack_effect(const struct code_view *code, uint64_t address)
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
		return (struct stack_effect){
			STACK_LOAD, sizeof(uint64_t), 0, {register_number(&operands[0]), -1}};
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

struct printer {
	ZydisDecoder decoder;
	ZydisFormatter formatter;
	enum syntax syntax;
};

static void *printer_create(enum syntax syntax)
{
	static const struct {
		ZydisFormatterProperty property;
		ZyanUPointer value;
	} settings[] = {
		{ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
		{ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
		{ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
		{ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
		{ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_UNSIGNED},
		{ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
	};
	struct printer *printer = NEW(struct printer);

	printer->syntax = syntax;
	ZydisDecoderInit(&printer->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisFormatterInit(&printer->formatter, syntax == SYNTAX_ATT ? ZYDIS_FORMATTER_STYLE_ATT
								     : ZYDIS_FORMATTER_STYLE_INTEL);
	for (size_t i = 0; i < ARRAY_LENGTH(settings); i++)
		ZydisFormatterSetProperty(&printer->formatter, settings[i].property,
					  settings[i].value);
	ZydisFormatterSetProperty(&printer->formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE,
				  syntax == SYNTAX_INTEL);
	return printer;
}

/* Zydis writes jnbe and jz where compilers and objdump write ja and je. */
static void append_usual_name(const char *name, struct buffer *out)
{
	static const char *const families[] = {"j", "set", "cmov"};
	static const char *const conditions[] = {"z", "nz", "nb", "nbe", "nl", "nle"};
	static const char *const usual[] = {"e", "ne", "ae", "a", "ge", "g"};

	for (size_t i = 0; i < ARRAY_LENGTH(families); i++) {
		int index = text_starts_with(name, families[i])
				    ? text_index(name + strlen(families[i]), conditions,
						 ARRAY_LENGTH(conditions))
				    : -1;

		if (index >= 0) {
			buffer_format(out, "%s%s", families[i], usual[index]);
			return;
		}
	}
	buffer_append_text(out, name);
}

static const char *integer_suffix(unsigned bits)
{
	return bits == 8 ? "b" : bits == 16 ? "w" : bits == 32 ? "l" : bits == 64 ? "q" : "";
}

static const char *x87_suffix(const ZydisDecodedOperand *memory)
{
	if (memory->element_type == ZYDIS_ELEMENT_TYPE_INT)
		return memory->size == 16 ? "s" : memory->size == 32 ? "l" : "ll";
	return memory->size == 32 ? "s" : memory->size == 64 ? "l" : memory->size == 80 ? "t" : "";
}

/* AT&T spells out the size of a memory operand where no register tells it. */
static const char *size_suffix(const ZydisDecodedInstruction *decoded,
			       const ZydisDecodedOperand *operands)
{
	ZydisInstructionCategory category = decoded->meta.category;
	bool is_count = category == ZYDIS_CATEGORY_SHIFT || category == ZYDIS_CATEGORY_ROTATE;
	bool converts_integer = strstr(ZydisMnemonicGetString(decoded->mnemonic), "si2s");
	const ZydisDecodedOperand *memory = NULL;
	bool has_register = false;

	for (size_t i = 0; i < decoded->operand_count_visible; i++) {
		if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			memory = &operands[i];
		has_register |= operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER;
	}
	if (!memory || flow_of(decoded) != FLOW_NEXT || category == ZYDIS_CATEGORY_SETCC ||
	    category == ZYDIS_CATEGORY_PUSH || category == ZYDIS_CATEGORY_POP)
		return "";
	if (category == ZYDIS_CATEGORY_X87_ALU)
		return memory->element_type == ZYDIS_ELEMENT_TYPE_UINT ? "" : x87_suffix(memory);
	if (converts_integer ||
	    (decoded->meta.isa_ext == ZYDIS_ISA_EXT_BASE && (!has_register || is_count)))
		return integer_suffix(memory->size);
	return "";
}

/* As GNU as takes it, which Zydis's own does not always. */
static void append_att_name(const ZydisDecodedInstruction *decoded,
			    const ZydisDecodedOperand *operands, struct buffer *out)
{
	static const char *const intel[] = {"cbw", "cwde", "cdqe", "cwd", "cdq", "cqo"};
	static const char *const att[] = {"cbtw", "cwtl", "cltq", "cwtd", "cltd", "cqto"};
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);
	int renamed = text_index(name, intel, ARRAY_LENGTH(intel));

	if (text_starts_with(name, "movzx") || text_starts_with(name, "movsx")) {
		buffer_format(out, "%.4s%s%s", name, integer_suffix(operands[1].size),
			      integer_suffix(operands[0].size));
		return;
	}
	append_usual_name(renamed < 0 ? name : att[renamed], out);
	buffer_append_text(out, size_suffix(decoded, operands));
}

static void print(void *state, const struct code_view *instruction, struct buffer *out)
{
	const struct printer *printer = state;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {0};
	ZydisDecodedInstruction decoded = {0};
	char text[TEXT_LIMIT_BYTES];

	ZydisDecoderDecodeFull(&printer->decoder, instruction->bytes, instruction->size, &decoded,
			       operands);
	/* A long nop encodes a register too, which nobody writes. */
	if (decoded.mnemonic == ZYDIS_MNEMONIC_NOP && decoded.operand_count_visible > 1)
		decoded.operand_count_visible = 1;

	const char *name = ZydisMnemonicGetString(decoded.mnemonic);
	bool is_formatted = ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
		&printer->formatter, &decoded, operands, decoded.operand_count_visible, text,
		sizeof(text), instruction->address, NULL));
	const char *name_at = is_formatted ? strstr(text, name) : NULL;

	if (!name_at) {
		buffer_append_text(out, is_formatted ? text : name);
		return;
	}

	const char *rest = strchrnul(name_at, ' ');
	enum instruction_flow flow = flow_of(&decoded);
	bool is_indirect = (flow == FLOW_JUMP || flow == FLOW_CALL) &&
			   operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;

	buffer_append(out, text, (size_t)(name_at - text));
	if (printer->syntax == SYNTAX_ATT)
		append_att_name(&decoded, operands, out);
	else
		append_usual_name(name, out);
	/* AT&T marks an indirect target with a star, which some releases of Zydis leave out. */
	if (printer->syntax == SYNTAX_ATT && is_indirect && *rest && !strchr(rest, '*'))
		buffer_format(out, " *%s", rest + 1);
	else
		buffer_append_text(out, rest);
}

const struct architecture architecture_x86_64 = {
	.name = "x86_64",
	.unit_bytes = 1,
	.has_syntaxes = true,
	.decode = decode,
	.stack_effect = stack_effect,
	.memory_step = x86_64_memory_step,
	.printer_create = printer_create,
	.printer_destroy = free,
	.print = print,
};
