/*
 * Flow is read from the encodings themselves, since Capstone 4 knows nothing after Armv8.0: to it,
 * a return with pointer authentication is no instruction. Capstone gives the text.
 */
#include "core/disasm/aarch64.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <inttypes.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/disasm/architecture.h"

#if CS_API_MAJOR >= 6
#define CAPSTONE_ARCH CS_ARCH_AARCH64
#else
#define CAPSTONE_ARCH CS_ARCH_ARM64
#endif

struct encoding {
	uint32_t mask;
	uint32_t value;
	enum instruction_flow flow;
	uint8_t offset_shift; /* where a direct one has its distance in words */
	uint8_t offset_bits;
};

static const struct encoding encodings[] = {
	{0xfc000000, 0x14000000, FLOW_JUMP, 0, 26},   /* b */
	{0xfc000000, 0x94000000, FLOW_CALL, 0, 26},   /* bl */
	{0xff000000, 0x54000000, FLOW_BRANCH, 5, 19}, /* b.cond, bc.cond */
	{0x7e000000, 0x34000000, FLOW_BRANCH, 5, 19}, /* cbz, cbnz */
	{0x7e000000, 0x36000000, FLOW_BRANCH, 5, 14}, /* tbz, tbnz */
	{0xfefff000, 0xd61f0000, FLOW_JUMP},	      /* br, braa, ... */
	{0xfefff000, 0xd63f0000, FLOW_CALL},	      /* blr, blraa, ... */
	{0xfffff000, 0xd65f0000, FLOW_RETURN},	      /* ret, retaa, retab */
	{0xffe0001f, 0xd4200000, FLOW_TRAP},	      /* brk */
	{0xffff0000, 0x00000000, FLOW_TRAP},	      /* udf */
};

static uint64_t target_of(const struct encoding *encoding, uint32_t word, uint64_t address)
{
	int64_t words = aarch64_signed_field(word, encoding->offset_shift, encoding->offset_bits);

	return address + (uint64_t)words * AARCH64_WORD_BYTES;
}

static bool decode(const struct code_view *code, uint64_t address, struct instruction *out)
{
	uint64_t offset = address - code->address;

	if (offset >= code->size || code->size - offset < AARCH64_WORD_BYTES)
		return false;

	uint32_t word = aarch64_word_at(code, address);

	*out = (struct instruction){.size = AARCH64_WORD_BYTES,
				    .is_padding = word == AARCH64_NOP,
				    .is_system_call = word == AARCH64_SVC_0};
	for (size_t i = 0; i < ARRAY_LENGTH(encodings); i++) {
		if ((word & encodings[i].mask) != encodings[i].value)
			continue;
		out->flow = encodings[i].flow;
		if (encodings[i].offset_bits)
			out->target = target_of(&encodings[i], word, address);
	}
	if (out->flow == FLOW_JUMP)
		out->target_slot = aarch64_jump_slot(code, address);
	return true;
}

struct printer {
	void *library;
	typeof(cs_open) *open;
	typeof(cs_close) *close;
	typeof(cs_malloc) *allocate;
	typeof(cs_free) *release;
	typeof(cs_disasm_iter) *disassemble;
	csh handle;
	cs_insn *decoded;
};

static void printer_destroy(void *state)
{
	struct printer *printer = state;

	if (printer->decoded)
		printer->release(printer->decoded, 1);
	if (printer->handle)
		printer->close(&printer->handle);
	dlclose(printer->library);
	free(printer);
}

/* Capstone's tables take 3 MB in every process that links it, the recorder included. */
static void *printer_create(enum syntax syntax)
{
	AUTO_FREE char *name = text_format("libcapstone.so.%d", CS_API_MAJOR);
	void *library = dlopen(name, RTLD_NOW | RTLD_NODELETE);

	(void)syntax;
	if (!library)
		return NULL;

	struct printer *printer = NEW(struct printer);

	*printer = (struct printer){
		.library = library,
		.open = dlsym(library, "cs_open"),
		.close = dlsym(library, "cs_close"),
		.allocate = dlsym(library, "cs_malloc"),
		.release = dlsym(library, "cs_free"),
		.disassemble = dlsym(library, "cs_disasm_iter"),
	};
	if (printer->open(CAPSTONE_ARCH, CS_MODE_LITTLE_ENDIAN, &printer->handle) == CS_ERR_OK)
		printer->decoded = printer->allocate(printer->handle);
	if (printer->decoded)
		return printer;
	printer_destroy(printer);
	return NULL;
}

static void print(void *state, const struct code_view *instruction, struct buffer *out)
{
	struct printer *printer = state;
	struct code_view rest = *instruction;
	cs_insn *decoded = printer->decoded;

	if (printer->disassemble(printer->handle, &rest.bytes, &rest.size, &rest.address, decoded))
		buffer_format(out, "%s%s%s", decoded->mnemonic, decoded->op_str[0] ? " " : "",
			      decoded->op_str);
	else
		buffer_format(out, ".inst 0x%08" PRIx32,
			      aarch64_word_at(instruction, instruction->address));
}

const struct architecture architecture_aarch64 = {
	.name = "aarch64",
	.unit_bytes = AARCH64_WORD_BYTES,
	.decode = decode,
	.stack_effect = aarch64_stack_effect,
	.memory_step = aarch64_memory_step,
	.printer_create = printer_create,
	.printer_destroy = printer_destroy,
	.print = print,
};
