/* The unwinder, at every instruction of AArch64 code that a real compiler has made. */
#include "agent/recorder/stack_walk.h"
#include "core/base/memory.h"
#include "core/disasm/aarch64.h"
#include "tests/unit/aarch64_machine.h"
#include "tests/unit/unit.h"

/* `generated` stands for a JIT's code: its record is at the bottom of its frame, and that is all.
 */
static const char program[] =
	"#define FUNCTION __attribute__((noinline)) void\n"
	"#define KEEP(what) __asm__ volatile(\"\" : : \"r\"(what) : \"memory\")\n"
	"FUNCTION leaf(void) { KEEP(1); }\n"
	"FUNCTION leaf_with_frame(void) { char room[48]; KEEP(room); }\n"
	"FUNCTION tail_call(void) { leaf(); leaf_with_frame(); }\n"
	"FUNCTION large(void) { char room[40000]; KEEP(room); tail_call(); KEEP(room); }\n"
	"FUNCTION saver(long a, long b, double c) { large(); KEEP(a); KEEP(b); KEEP(c); }\n"
	"FUNCTION plain(void) { leaf(); KEEP(1); }\n"
	"FUNCTION with_room(void) { char room[200]; KEEP(room); saver(1, 2, 3); plain(); KEEP(1); "
	"}\n"
	"FUNCTION outer(void) { with_room(); KEEP(1); }\n"
	"__asm__(\".text; .globl _start, sigreturn, generated, placed\\n\"\n"
	"\"sigreturn: mov x8, #139; svc #0\\n\"\n"
	"\"generated: stp x29, x30, [sp, #-96]!; mov x29, sp; bl leaf; brk #0\\n\"\n"
	"\"placed: .cfi_startproc; sub sp, sp, #80; .cfi_def_cfa_offset 80\\n\"\n"
	"\"stp x29, x30, [sp, #16]; .cfi_offset x29, -64; .cfi_offset x30, -56\\n\"\n"
	"\"add x29, sp, #16; bl outer; bl generated; .cfi_endproc\\n\"\n"
	"\"_start: .cfi_startproc; .cfi_undefined x30; bl placed; brk #0; .cfi_endproc\\n\"\n"
	"\".skip 96\");\n";

struct trial {
	struct machine machine;
	struct debug_search search;
	struct binary_set *binaries;
	struct binary binary;
	struct live_process process;
	struct harvest harvest;
	struct stack_walker walker;
};

#define TRIAL(method, ...) trial_create(method, (const char *[]){"-static", __VA_ARGS__, NULL})

static struct trial *trial_create(enum call_stack method, const char *const *flags)
{
	struct elf_file *file = machine_compile(program, flags);
	struct trial *trial = NEW(struct trial);
	static char path[] = "/program";

	machine_init(&trial->machine, file);
	trial->binaries = binary_set_create(TARGET_LAUNCH, &trial->search, -1);
	trial->binary = (struct binary){
		.kind = MODULE_FILE,
		.path = path,
		.file = file,
		.frame_info = frame_info_create(file, (struct binary_place){path}, &trial->search),
		.module = NO_INDEX,
	};
	VECTOR_PUSH(&trial->process.space.mappings,
		    (struct mapping){MACHINE_BIAS, MACHINE_BIAS + (1 << 24), MACHINE_BIAS,
				     &trial->binary});
	stack_walker_init(&trial->walker, &arch_aarch64, method, trial->binaries, &trial->harvest);
	return trial;
}

static void trial_destroy(struct trial *trial)
{
	stack_walker_deinit(&trial->walker);
	harvest_deinit(&trial->harvest);
	address_space_deinit(&trial->process.space);
	map_deinit(&trial->binary.locations);
	frame_info_destroy(trial->binary.frame_info);
	elf_file_destroy(trial->binary.file);
	binary_set_destroy(trial->binaries);
	free(trial);
}

DEFINE_AUTO_DESTROY(trial)

static struct cursor copy_stack(struct machine *machine, size_t limit)
{
	uint64_t stack_pointer = machine->registers.values[AARCH64_SP];
	size_t size = MACHINE_STACK_END - stack_pointer;

	return cursor_over(machine_memory(machine, stack_pointer), size < limit ? size : limit);
}

/* As the kernel does, it follows the frame pointers. */
static struct cursor follow_records(struct machine *machine, uint64_t *chain)
{
	uint64_t record[2] = {machine->registers.values[AARCH64_FP]};
	size_t count = 0;

	chain[count++] = PERF_CONTEXT_USER;
	chain[count++] = machine->registers.pc;
	while (record[0]) {
		memcpy(record, machine_memory(machine, record[0]), sizeof(record));
		chain[count++] = record[1];
	}
	return cursor_over(chain, count * sizeof(uint64_t));
}

static void take_sample(struct trial *trial, struct machine *machine)
{
	bool is_fp = trial->walker.method == CALL_STACK_FP;
	uint64_t chain[MACHINE_DEPTH_LIMIT + 2];
	const struct sample_record sample = {
		.ip = machine->registers.pc,
		.register_abi = PERF_SAMPLE_REGS_ABI_64,
		.registers =
			cursor_over(machine->registers.values, sizeof(machine->registers.values)),
		.stack = copy_stack(machine, is_fp ? 512 : SIZE_MAX),
		.callchain = is_fp ? follow_records(machine, chain) : (struct cursor){0},
	};

	stack_walker_walk(&trial->walker, &trial->process, &sample);
}

/* [truncated] has the address 0. */
static uint64_t frame_address(const struct trial *trial, size_t index)
{
	return trial->harvest.locations.items[trial->walker.frames.items[index]].address;
}

static void assert_true_stack(const struct trial *trial, const struct machine *machine)
{
	size_t count = trial->walker.frames.count;
	bool is_true = count == machine->depth + 1;

	for (size_t i = 1; is_true && i < count; i++)
		is_true = frame_address(trial, i) ==
			  machine->callers[machine->depth - i] - MACHINE_BIAS;
	if (!is_true)
		fail_msg("The stack at %#llx is wrong: it has %zu frames, of %zu",
			 (unsigned long long)frame_address(trial, 0), count, machine->depth + 1);
}

/* The start of `generated` is left out, where nothing tells that it has no frame yet. */
static void check_every_instruction(struct trial *trial)
{
	struct machine *machine = &trial->machine;
	uint64_t generated = machine_find(machine, "generated");
	size_t steps = 0;

	do {
		if (machine->registers.pc - generated < 2ULL * AARCH64_WORD_BYTES)
			continue;
		take_sample(trial, machine);
		assert_true_stack(trial, machine);
		steps++;
	} while (machine_step(machine));
	assert_true(steps > 60);
}

#define CHECK(method, ...)                                                                         \
	do {                                                                                       \
		AUTO(trial) struct trial *trial = TRIAL(method, __VA_ARGS__);                      \
		check_every_instruction(trial);                                                    \
	} while (0)

static void leaves_prologues_and_epilogues(void **state UNUSED)
{
	CHECK(CALL_STACK_DWARF, "-O0");
	CHECK(CALL_STACK_DWARF, "-O2");
	CHECK(CALL_STACK_DWARF, "-O2", "-fomit-frame-pointer");
}

static void signed_return_addresses(void **state UNUSED)
{
	CHECK(CALL_STACK_DWARF, "-O2", "-mbranch-protection=pac-ret+leaf+bti");
	CHECK(CALL_STACK_DWARF, "-O2", "-mbranch-protection=standard", "-g",
	      "-fno-asynchronous-unwind-tables", "-fno-unwind-tables");
}

static void code_without_call_frame_information(void **state UNUSED)
{
	CHECK(CALL_STACK_DWARF, "-O2", "-mbranch-protection=standard",
	      "-fno-asynchronous-unwind-tables", "-fno-unwind-tables");
}

static void frame_pointers_skip_no_caller(void **state UNUSED)
{
	CHECK(CALL_STACK_FP, "-O2", "-mbranch-protection=standard");
}

static void a_signal_at_any_instruction(void **state UNUSED)
{
	AUTO(trial) struct trial *trial =
		TRIAL(CALL_STACK_DWARF, "-O2", "-mbranch-protection=standard");
	AUTO_FREE struct machine *handling = NEW(struct machine);
	uint64_t handler = machine_find(&trial->machine, "plain");
	uint64_t trampoline = machine_find(&trial->machine, "sigreturn");
	uint64_t generated = machine_find(&trial->machine, "generated");

	while (machine_step(&trial->machine) && trial->machine.registers.pc != generated) {
		*handling = trial->machine;
		machine_signal(handling, handler, trampoline);
		while (handling->registers.pc != trampoline + AARCH64_WORD_BYTES) {
			machine_step(handling);
			take_sample(trial, handling);
			assert_true_stack(trial, handling);
		}
	}
}

/* Runs on to a function, and walks from there with only the stack pointer. */
static void block_in(struct trial *trial, const char *function)
{
	struct machine *machine = &trial->machine;
	struct registers registers = {.pc = machine_find(machine, function)};

	while (machine->registers.pc != registers.pc)
		assert_true(machine_step(machine));
	registers.values[AARCH64_SP] = machine->registers.values[AARCH64_SP];
	stack_walker_walk_blocked(&trial->walker, &trial->process, registers,
				  copy_stack(machine, SIZE_MAX));
}

static void a_blocked_leaf_has_no_link_register(void **state UNUSED)
{
	AUTO(trial) struct trial *trial = TRIAL(CALL_STACK_DWARF, "-O2");
	struct machine *machine = &trial->machine;

	/* Its caller has locals below its record, so nothing is made up. */
	block_in(trial, "tail_call");
	assert_int_equal(trial->walker.frames.count, 2);
	assert_int_equal(frame_address(trial, 1), 0);

	block_in(trial, "plain");
	block_in(trial, "leaf");
	machine->callers[machine->depth - 1] = machine_find(machine, "plain");
	assert_true_stack(trial, machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(leaves_prologues_and_epilogues),
		cmocka_unit_test(signed_return_addresses),
		cmocka_unit_test(code_without_call_frame_information),
		cmocka_unit_test(frame_pointers_skip_no_caller),
		cmocka_unit_test(a_signal_at_any_instruction),
		cmocka_unit_test(a_blocked_leaf_has_no_link_register),
	};

	elf_version(EV_CURRENT);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
