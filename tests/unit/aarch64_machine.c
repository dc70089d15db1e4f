#include "tests/unit/aarch64_machine.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "agent/binary/symbol_table.h"
#include "core/base/file.h"
#include "core/disasm/aarch64.h"
#include "tests/unit/unit.h"

#define PACIASP 0xd503233fU
#define AUTIASP 0xd50323bfU
#define SIGNATURE 0x0055a58000000000ULL

/* The kernel's struct rt_sigframe, up to its room for vector registers. */
struct signal_frame {
	uint8_t info[128];
	uint64_t flags;
	uint64_t link;
	uint64_t alternate_stack[3];
	uint8_t mask[128];
	_Alignas(16) uint64_t fault_address;
	uint64_t registers[AARCH64_PC + 1];
	uint64_t state;
	_Alignas(16) uint8_t reserved[4096];
};

static bool run_clang(const char *input, const char *output, const char *const *flags)
{
	static const char *const fixed[] = {
		"clang",     "--target=aarch64-linux-gnu", "-fuse-ld=lld",
		"-nostdlib", "-fno-stack-protector",	   "-xc"};
	AUTO_VECTOR VECTOR(const char *) arguments = {0};
	int status = 0;
	pid_t pid = 0;

	for (size_t i = 0; i < ARRAY_LENGTH(fixed); i++)
		VECTOR_PUSH(&arguments, fixed[i]);
	for (; *flags; flags++)
		VECTOR_PUSH(&arguments, *flags);
	VECTOR_PUSH(&arguments, input);
	VECTOR_PUSH(&arguments, output);
	VECTOR_PUSH(&arguments, NULL);
	if (posix_spawnp(&pid, "clang", NULL, NULL, (char **)arguments.items, environ) != 0)
		return false;
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, 0);
	return true;
}

static struct elf_file *compile(const char *source, const char *const *flags)
{
	char path[] = "/tmp/perfboard-aarch64-XXXXXX";
	AUTO_FD int placeholder = mkstemp(path);
	AUTO_FD int text = memfd_create("source", 0);
	AUTO_FREE char *input = text_format("/proc/self/fd/%d", text);
	AUTO_FREE char *output = text_format("-o%s", path);

	assert_true(placeholder >= 0 && file_write_all(text, source, strlen(source)));

	struct elf_file *file = run_clang(input, output, flags) ? elf_file_open_path(path) : NULL;

	unlink(path);
	return file;
}

struct elf_file *machine_compile(const char *source, const char *const *flags)
{
	struct elf_file *file = compile(source, flags);

	if (!file) {
		print_message("clang is not installed\n");
		skip();
	}
	return file;
}

uint64_t machine_find(const struct machine *machine, const char *name)
{
	struct symbol_table table = {0};
	uint64_t address = 0;

	symbol_table_add_elf(&table, machine->file, SHT_SYMTAB);
	VECTOR_EACH(symbol, &table.symbols) {
		if (text_equals(symbol->name, name))
			address = symbol->start;
	}
	symbol_table_deinit(&table);
	assert_true(address);
	return MACHINE_BIAS + address;
}

void machine_init(struct machine *machine, const struct elf_file *file)
{
	*machine = (struct machine){file, {.pc = MACHINE_BIAS + file->header.e_entry}};
	machine->registers.values[AARCH64_SP] = MACHINE_STACK_END;
	machine->registers.values[AARCH64_PC] = machine->registers.pc;
}

uint8_t *machine_memory(struct machine *machine, uint64_t address)
{
	assert_true(MACHINE_STACK_END - address <= MACHINE_STACK_BYTES);
	return machine->stack + MACHINE_STACK_BYTES - (MACHINE_STACK_END - address);
}

static void transfer(struct machine *machine, struct stack_effect effect)
{
	uint64_t *values = machine->registers.values;
	uint64_t address = values[AARCH64_SP] + (uint64_t)effect.offset;

	for (size_t i = 0; i < 2; i++, address += sizeof(uint64_t)) {
		/* As an operand, the number of sp is that of the zero register. */
		if (effect.numbers[i] < 0 || effect.numbers[i] == AARCH64_SP)
			continue;
		if (effect.action == STACK_LOAD)
			memcpy(&values[effect.numbers[i]], machine_memory(machine, address),
			       sizeof(uint64_t));
		else
			memcpy(machine_memory(machine, address), &values[effect.numbers[i]],
			       sizeof(uint64_t));
	}
}

static void apply(struct machine *machine, struct stack_effect effect)
{
	uint64_t *values = machine->registers.values;

	assert_int_not_equal(effect.action, STACK_UNPREDICTABLE);
	if (effect.action == STACK_LOAD || effect.action == STACK_STORE)
		transfer(machine, effect);
	if (effect.action == STACK_SET_FRAME)
		values[AARCH64_FP] = values[AARCH64_SP] + (uint64_t)effect.offset;
	if (effect.action == STACK_FROM_FRAME)
		values[AARCH64_SP] = values[AARCH64_FP] + (uint64_t)effect.offset;
	values[AARCH64_SP] += (uint64_t)effect.move;
}

static void jump(struct machine *machine, uint64_t address)
{
	machine->registers.pc = address;
	machine->registers.values[AARCH64_PC] = address;
}

static void call(struct machine *machine, uint64_t target, uint64_t return_address)
{
	assert_true(machine->depth < MACHINE_DEPTH_LIMIT);
	machine->callers[machine->depth++] = return_address;
	machine->registers.values[AARCH64_LR] = return_address;
	jump(machine, target);
}

bool machine_step(struct machine *machine)
{
	uint64_t *link = &machine->registers.values[AARCH64_LR];
	uint64_t next = machine->registers.pc + AARCH64_WORD_BYTES;
	uint64_t address = machine->registers.pc - MACHINE_BIAS;
	struct code_view code = elf_file_code_around(machine->file, address);
	uint32_t word = aarch64_word_at(&code, address);
	struct instruction instruction;

	assert_true(architecture_aarch64.decode(&code, address, &instruction));
	if (word == PACIASP || word == AUTIASP)
		*link ^= SIGNATURE;
	apply(machine, aarch64_stack_effect(&code, address));
	if (instruction.flow == FLOW_RETURN) {
		assert_int_equal(*link, machine->callers[--machine->depth]);
		jump(machine, *link);
	} else if (instruction.flow == FLOW_CALL) {
		call(machine, MACHINE_BIAS + instruction.target, next);
	} else {
		jump(machine,
		     instruction.flow == FLOW_JUMP ? MACHINE_BIAS + instruction.target : next);
	}
	return instruction.flow != FLOW_TRAP;
}

void machine_signal(struct machine *machine, uint64_t handler, uint64_t trampoline)
{
	uint64_t *values = machine->registers.values;
	const uint64_t record[] = {values[AARCH64_FP], values[AARCH64_LR]};
	struct signal_frame frame = {0};

	memcpy(frame.registers, values, sizeof(frame.registers));
	values[AARCH64_FP] = values[AARCH64_SP] - sizeof(record);
	values[AARCH64_SP] = values[AARCH64_FP] - sizeof(frame);
	memcpy(machine_memory(machine, values[AARCH64_FP]), record, sizeof(record));
	memcpy(machine_memory(machine, values[AARCH64_SP]), &frame, sizeof(frame));
	machine->callers[machine->depth++] = machine->registers.pc;
	call(machine, handler, trampoline);
}
