/*
 * unwind_compare SAMPLES COMMAND...: unwinds the same samples with Perfboard and with libdw, and
 * prints as JSON how long each took and where their frames differ. Both start with cold caches.
 */
#include <elfutils/libdwfl.h>
#include <stdio.h>

#include "agent/recorder/collector.h"
#include "agent/unwind/step.h"
#include "core/base/clock.h"
#include "tests/bench/sample_store.h"

/* libdw's frames for all samples in a row, leaf first, each stack ended by a zero. */
struct reference {
	Dwfl *session;
	struct registers registers;
	struct stack_copy stack;
	VECTOR(uint64_t) addresses;
};

static pid_t list_no_threads(Dwfl *session, void *argument, void **thread_argument)
{
	(void)session;
	*thread_argument = argument;
	return 0;
}

static bool find_thread(Dwfl *session, pid_t tid, void *argument, void **thread_argument)
{
	(void)tid;
	return list_no_threads(session, argument, thread_argument) == 0;
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *out, void *reference)
{
	(void)session;
	return stack_copy_read(&((struct reference *)reference)->stack, address, out);
}

static bool give_registers(Dwfl_Thread *thread, void *reference)
{
	const struct registers *registers = &((struct reference *)reference)->registers;

	dwfl_thread_state_register_pc(thread, registers->pc);
	return dwfl_thread_state_registers(thread, 0, arch_native()->register_count,
					   registers->values);
}

static int take_frame(Dwfl_Frame *frame, void *reference)
{
	Dwarf_Addr pc = 0;

	if (!dwfl_frame_pc(frame, &pc, NULL) || pc == 0)
		return DWARF_CB_ABORT;
	VECTOR_PUSH(&((struct reference *)reference)->addresses, pc);
	return DWARF_CB_OK;
}

/* So that libdw spends no time on debug files, and asks no server for them. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			      const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file, (void)link, (void)checksum, (void)found;
	return -1;
}

static void unwind_with_libdw(struct reference *reference, struct sample_store *store)
{
	static const Dwfl_Callbacks files = {.find_elf = dwfl_linux_proc_find_elf,
					     .find_debuginfo = find_no_debug_file};
	static const Dwfl_Thread_Callbacks threads = {.next_thread = list_no_threads,
						      .get_thread = find_thread,
						      .memory_read = read_word,
						      .set_initial_registers = give_registers};

	reference->session = dwfl_begin(&files);
	dwfl_linux_proc_report(reference->session, store->pid);
	dwfl_report_end(reference->session, NULL, NULL);
	dwfl_attach_state(reference->session, NULL, store->pid, &threads, reference);
	store->next_record = 0;
	for (struct perf_record record; store->source.next(&store->source, &record);) {
		if (record.kind != RECORD_SAMPLE)
			continue;
		arch_native()->read_registers(record.sample.registers, &reference->registers);
		reference->stack = (struct stack_copy){
			reference->registers.values[arch_native()->stack_pointer],
			record.sample.stack.next, record.sample.stack.left};
		dwfl_getthread_frames(reference->session, store->pid, take_frame, reference);
		VECTOR_PUSH(&reference->addresses, 0);
	}
}

static bool is_same_place(Dwfl *session, uint64_t runtime_addr, const struct new_module *module,
			  uint64_t elf_addr)
{
	Dwfl_Module *theirs = dwfl_addrmodule(session, runtime_addr);
	const char *path = dwfl_module_info(theirs, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
	GElf_Addr bias = 0;

	if (!dwfl_module_getelf(theirs, &bias))
		return false;
	return runtime_addr - bias == elf_addr &&
	       (module->kind == MODULE_VDSO || text_equals(path, module->path));
}

enum agreement {
	SAME,
	OURS_LONGER, /* libdw gave up on a stack that Perfboard followed further */
	DIFFERENT,
	AGREEMENT_COUNT
};

static enum agreement compare_stack(const struct harvest *ours, uint32_t stack, Dwfl *session,
				    const uint64_t *theirs)
{
	bool is_longer = false;

	for (; stack != NO_INDEX; stack = ours->stacks.items[stack].parent) {
		const struct new_location *location =
			&ours->locations.items[ours->stacks.items[stack].location];
		const struct new_module *module = &ours->modules.items[location->module];

		if (module->kind == MODULE_SYNTHETIC)
			continue;
		if (!*theirs)
			is_longer = true;
		else if (!is_same_place(session, *theirs++, module, location->address))
			return DIFFERENT;
	}
	if (*theirs)
		return DIFFERENT;
	return is_longer ? OURS_LONGER : SAME;
}

static void print_comparison(const struct harvest *ours, const struct reference *reference,
			     int64_t our_ns, int64_t their_ns)
{
	const uint64_t *theirs = reference->addresses.items;
	size_t counts[AGREEMENT_COUNT] = {0};

	VECTOR_EACH(sample, &ours->samples) {
		counts[compare_stack(ours, sample->stack, reference->session, theirs)]++;
		while (*theirs++)
			continue;
	}
	printf("{\"samples\": %zu, \"frames\": %zu, \"same\": %zu, \"ours_longer\": %zu, "
	       "\"different\": %zu, \"our_ns\": %lld, \"libdw_ns\": %lld}\n",
	       ours->samples.count, reference->addresses.count - ours->samples.count, counts[SAME],
	       counts[OURS_LONGER], counts[DIFFERENT], (long long)our_ns, (long long)their_ns);
}

static void compare_unwinders(struct sample_store *store)
{
	const struct debug_search search = {0};
	struct reference reference = {0};
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	AUTO(collector) struct collector *collector =
		collector_create(CALL_STACK_DWARF, TARGET_LAUNCH, &search, -1);

	collector_consume(collector, &store->source);

	AUTO(harvest) struct harvest ours = collector_take_harvest(collector);
	int64_t middle_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	unwind_with_libdw(&reference, store);
	print_comparison(&ours, &reference, middle_ns - start_ns,
			 clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - middle_ns);
	dwfl_end(reference.session);
	vector_deinit(&reference.addresses);
}

int main(int argc, char **argv)
{
	AUTO(sample_store) struct sample_store store = {0};

	if (argc < 3) {
		fputs("Usage: unwind_compare SAMPLES COMMAND...\n", stderr);
		return 2;
	}
	elf_version(EV_CURRENT);

	AUTO(error) struct error *error =
		sample_store_fill(&store, argv + 2, strtoul(argv[1], NULL, 10));

	if (error)
		fprintf(stderr, "%s\n", error->message);
	else
		compare_unwinders(&store);
	return error != NULL;
}
