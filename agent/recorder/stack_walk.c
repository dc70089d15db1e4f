#include "agent/recorder/stack_walk.h"

#include "core/base/memory.h"
#include "core/base/path.h"

enum {
	/* Above what a stack copy can hold, so it only stops a loop in damaged information. */
	DEPTH_LIMIT = 8192,
	/* The default of kernel.perf_event_max_stack: a chain of this length was probably cut. */
	KERNEL_CHAIN_LIMIT = 127,
	CACHE_LINE_BYTES = 64,
	INNER_FRAMES_BYTES = 512,
};

/* The walk through one sample's user-mode frames. */
struct walk {
	struct stack_walker *walker;
	const struct arch *arch;
	const struct address_space *space;
	uint64_t code_mask;	       /* takes the signature off a return address */
	const struct mapping *mapping; /* of the latest frame */
	struct site site;	       /* of the latest frame */
	uint64_t frame_pointer_at;     /* where its value is still to be read from, or 0 */
	size_t next_earlier;	       /* among the last walk's return addresses */
	bool lacks_frame_pointer;      /* the thread's was not sampled, and nor was their chain */
	bool follows_record; /* the last step knew only that, and so not where its frame ended */
	bool may_step_quickly;
	bool has_stale_registers;
	bool needs_all_registers;
};

void stack_walker_init(struct stack_walker *walker, const struct arch *arch, enum call_stack method,
		       struct binary_set *binaries, struct harvest *harvest)
{
	*walker = (struct stack_walker){
		.method = method,
		.kernel = binary_set_named(binaries, MODULE_KERNEL, "[kernel]"),
		.guest = binary_set_named(binaries, MODULE_SYNTHETIC, "[guest]"),
		.unknown = binary_set_named(binaries, MODULE_SYNTHETIC, UNKNOWN_NAME),
		.truncated = binary_set_named(binaries, MODULE_SYNTHETIC, TRUNCATED_NAME),
	};
	stack_table_init(&walker->table, arch, harvest, method != CALL_STACK_NONE);
}

void stack_walker_deinit(struct stack_walker *walker)
{
	stack_table_deinit(&walker->table);
	vector_deinit(&walker->frames);
	vector_deinit(&walker->returns);
	vector_deinit(&walker->earlier_returns);
}

/*
 * A signature takes the bits that the kernel's addresses leave free, and their number differs from
 * machine to machine. But no code lies above the highest mapping.
 */
static struct walk walk_start(struct stack_walker *walker, const struct address_space *space)
{
	struct walk walk = {walker, walker->table.arch, space, .code_mask = UINT64_MAX};

	if (walk.arch->has_link_register && space->mappings.count)
		walk.code_mask >>= __builtin_clzll((VECTOR_LAST(&space->mappings).end - 1) | 1);
	return walk;
}

static void push(struct stack_walker *walker, struct binary *binary, uint64_t address,
		 enum address_kind kind)
{
	VECTOR_PUSH(&walker->frames, stack_table_location(&walker->table, binary, address, kind));
}

/* Returns false, and adds nothing, for an address that is not code. */
static inline bool push_user(struct walk *walk, uint64_t runtime_addr, enum address_kind kind)
{
	uint64_t inside = runtime_addr - (kind == ADDRESS_RETURN);
	const struct mapping *mapping = walk->mapping;

	if (!mapping || inside < mapping->start || inside >= mapping->end)
		mapping = address_space_find(walk->space, inside);
	if (!mapping)
		return false;
	push(walk->walker, mapping->binary, runtime_addr - mapping->bias, kind);
	walk->mapping = mapping;
	walk->site = walk->walker->table.sites.items[VECTOR_LAST(&walk->walker->frames)];
	return true;
}

/* The addresses that follow a PERF_CONTEXT_* marker in a call chain. */
static struct cursor chain_part(struct cursor chain, uint64_t context)
{
	while (chain.left && cursor_u64(&chain) != context)
		continue;

	struct cursor part = {.next = chain.next};

	while (chain.left && cursor_u64(&chain) < PERF_CONTEXT_MAX)
		part.left += sizeof(uint64_t);
	return part;
}

static void push_kernel_frames(struct stack_walker *walker, const struct sample_record *sample)
{
	struct cursor callers = chain_part(sample->callchain, PERF_CONTEXT_KERNEL);

	push(walker, walker->kernel, sample->ip, ADDRESS_EXACT);
	/* The chain starts with the sampled address again. */
	cursor_u64(&callers);
	while (callers.left)
		push(walker, walker->kernel, cursor_u64(&callers), ADDRESS_RETURN);
}

/* Where main() and threads are called from, in code that mostly keeps no frame pointer. */
static bool starts_threads(const struct binary *binary)
{
	const char *name = path_base(binary->path);
	bool is_static =
		binary->file && !binary->file->has_interpreter && binary->file->header.e_entry;

	return is_static || text_starts_with(name, "libc.so") || text_starts_with(name, "libc-") ||
	       text_starts_with(name, "libpthread");
}

/*
 * Goes on along the frame pointers that the kernel followed. A function that keeps none would be
 * skipped without a trace, so the stack ends at the first such function.
 */
static bool follow_chain(struct walk *walk, const struct sample_record *sample)
{
	struct cursor callers = chain_part(sample->callchain, PERF_CONTEXT_USER);

	cursor_u64(&callers);
	while (walk->site.keeps_frame_pointer) {
		if (!callers.left)
			return walk->site.is_guess &&
			       sample->callchain.left / sizeof(uint64_t) < KERNEL_CHAIN_LIMIT;
		if (!push_user(walk, cursor_u64(&callers) & walk->code_mask, ADDRESS_RETURN))
			return false;
	}
	if (walk->site.rule->is_outermost)
		return true;

	bool goes_on = callers.left &&
		       address_space_find(walk->space, cursor_u64(&callers) & walk->code_mask);

	return !goes_on && starts_threads(walk->mapping->binary);
}

/*
 * A walk would miss the cache frame by frame. But a copy mostly ends where the thread's stack does,
 * and counted from there, the outer frames lie where those of the last walk did.
 */
void stack_walker_prefetch(const struct stack_walker *walker, const struct sample_record *sample)
{
	const struct cursor *stack = &sample->stack;

	for (size_t at = 0; at < sample->registers.left; at += CACHE_LINE_BYTES)
		prefetch(sample->registers.next + at);
	for (size_t at = 0; at < stack->left && at < INNER_FRAMES_BYTES; at += CACHE_LINE_BYTES)
		prefetch(stack->next + at);
	VECTOR_EACH(slot, &walker->returns) {
		if (slot->from_end <= stack->left)
			prefetch(stack->next + stack->left - slot->from_end);
	}
}

static void recall_last_walk(struct walk *walk, const struct stack_copy *stack)
{
	struct stack_walker *walker = walk->walker;
	struct return_slots last = walker->returns;
	const volatile uint8_t *bytes = stack->bytes;

	/* A CPU may drop a prefetch that misses the TLB. These loads it cannot, and they overlap.
	 */
	VECTOR_EACH(slot, &last) {
		if (slot->from_end && slot->from_end <= stack->size)
			(void)bytes[stack->size - slot->from_end];
	}
	walk->next_earlier = walker->returns_space == walk->space ? 0 : last.count;
	walker->returns_space = walk->space;
	walker->returns = walker->earlier_returns;
	walker->returns.count = 0;
	walker->earlier_returns = last;
}

/* Like push_user(), but an address that the last walk found in the same slot needs no search. */
static bool push_caller(struct walk *walk, uint64_t runtime_addr, uint32_t from_end)
{
	struct stack_walker *walker = walk->walker;
	const struct return_slots *earlier = &walker->earlier_returns;
	size_t next = walk->next_earlier;

	while (next < earlier->count && earlier->items[next].from_end > from_end)
		next++;
	walk->next_earlier = next;
	if (next < earlier->count && earlier->items[next].runtime_addr == runtime_addr) {
		walk->mapping = earlier->items[next].mapping;
		walk->site = walker->table.sites.items[earlier->items[next].location];
		VECTOR_PUSH(&walker->frames, earlier->items[next].location);
	} else if (!push_user(walk, runtime_addr, ADDRESS_RETURN)) {
		return false;
	}
	VECTOR_PUSH(&walker->returns, (struct return_slot){runtime_addr, walk->mapping,
							   VECTOR_LAST(&walker->frames), from_end});
	return true;
}

static void work_out_frame_pointer(const struct walk *walk, struct registers *registers)
{
	struct frame_info *info = walk->mapping->binary->frame_info;
	uint32_t size = 0;

	if (info && !walk->site.is_guess &&
	    frame_info_frame_size(info, registers->pc - walk->mapping->bias, &size))
		registers->values[walk->arch->frame_pointer] =
			registers->values[walk->arch->stack_pointer] + size;
}

/* Brings the frame pointer up to date, if the latest frame is found through it. */
static uint64_t frame_pointer_for_step(struct walk *walk, const struct stack_copy *stack,
				       struct registers *registers)
{
	const struct site *site = &walk->site;
	bool is_needed = site->is_guess || !site->quick.is_usable || walk->follows_record ||
			 site->quick.cfa_register == walk->arch->frame_pointer;

	if (is_needed && walk->frame_pointer_at) {
		stack_copy_read(stack, walk->frame_pointer_at,
				&registers->values[walk->arch->frame_pointer]);
		walk->frame_pointer_at = 0;
	}
	if (walk->lacks_frame_pointer && site->keeps_frame_pointer &&
	    site->rule->cfa_register == walk->arch->frame_pointer &&
	    registers->values[walk->arch->frame_pointer] == UNKNOWN_REGISTER)
		work_out_frame_pointer(walk, registers);
	return registers->values[walk->arch->frame_pointer];
}

/* With a link register: how far above the stack pointer the latest frame has its record. */
static bool find_record(const struct walk *walk, uint64_t *offset)
{
	const struct unwind_rule *rule = walk->site.rule;

	if (!walk->site.keeps_frame_pointer || rule->cfa_register != walk->arch->stack_pointer)
		return false;
	*offset = (uint64_t)rule->cfa_offset +
		  (uint64_t)unwind_rule_find(rule, walk->arch->frame_pointer)->offset;
	return true;
}

/* A frame that is described by the stack pointer is then placed by its own record. */
static void correct_stack_pointer(const struct walk *walk, struct registers *registers)
{
	uint64_t frame_pointer = registers->values[walk->arch->frame_pointer];
	uint64_t *stack_pointer = &registers->values[walk->arch->stack_pointer];
	uint64_t offset = 0;

	if (find_record(walk, &offset) && frame_pointer >= *stack_pointer + offset)
		*stack_pointer = frame_pointer - offset;
}

/* In a prologue, the record may be saved while the frame pointer is still the caller's. */
static bool heads_chain(const struct walk *walk, const struct registers *registers,
			uint64_t sampled_frame_pointer)
{
	uint64_t offset = 0;

	if (!walk->site.keeps_frame_pointer || walk->lacks_frame_pointer ||
	    registers->values[walk->arch->frame_pointer] != sampled_frame_pointer)
		return false;
	return !find_record(walk, &offset) ||
	       registers->values[walk->arch->stack_pointer] + offset == sampled_frame_pointer;
}

/* Returns false, and takes no step, if the rule needs registers that quick steps have let go. */
static bool step(struct walk *walk, const struct stack_copy *stack, struct registers *registers,
		 enum unwind_result *result)
{
	if (walk->may_step_quickly && walk->site.quick.is_usable) {
		walk->has_stale_registers = true;
		*result = unwind_step_quickly(walk->site.quick, stack, registers,
					      &walk->frame_pointer_at);
		return true;
	}
	walk->needs_all_registers = walk->has_stale_registers && !walk->site.rule->is_outermost;
	if (!walk->needs_all_registers)
		*result = unwind_step(walk->arch, walk->site.rule, stack, registers);
	return !walk->needs_all_registers;
}

/* Adds the callers of the latest frame, and returns whether they reach the thread's start. */
static bool unwind(struct walk *walk, const struct sample_record *sample,
		   struct registers registers)
{
	const struct stack_copy stack = {registers.values[walk->arch->stack_pointer],
					 sample->stack.next, sample->stack.left};
	uint64_t sampled_frame_pointer = registers.values[walk->arch->frame_pointer];
	struct stack_walker *walker = walk->walker;
	enum unwind_result result = UNWIND_STEPPED;
	bool was_guess = false;

	recall_last_walk(walk, &stack);
	while (walker->frames.count < DEPTH_LIMIT) {
		struct site site = walk->site;
		uint64_t frame_pointer = frame_pointer_for_step(walk, &stack, &registers);

		if (walk->follows_record)
			correct_stack_pointer(walk, &registers);
		if (walker->method == CALL_STACK_FP &&
		    heads_chain(walk, &registers, sampled_frame_pointer))
			return follow_chain(walk, sample);
		/* By convention a chain of frame pointers ends in zero. */
		if (site.is_guess && frame_pointer == 0)
			return was_guess;
		if (!step(walk, &stack, &registers, &result) || result != UNWIND_STEPPED)
			break;
		registers.pc &= walk->code_mask;
		if (registers.pc == 0)
			return !site.is_guess || was_guess;

		bool was_interrupted = !site.quick.is_usable && site.rule->is_signal;
		uint64_t from_end = stack.address + stack.size -
				    (uint64_t)site.quick.return_address_offset -
				    registers.values[walk->arch->stack_pointer];

		if (was_interrupted ? !push_user(walk, registers.pc, ADDRESS_EXACT)
				    : !push_caller(walk, registers.pc, (uint32_t)from_end))
			return false;
		was_guess = site.is_guess;
		walk->follows_record = was_guess && walk->arch->has_link_register;
	}
	walker->ran_out_of_copy = result == UNWIND_OUT_OF_COPY;
	return result == UNWIND_OUTERMOST;
}

/* The few stacks that need more than the quick steps, as through a signal, are walked again. */
static bool unwind_quickly_or_fully(struct walk *walk, const struct sample_record *sample,
				    const struct registers *registers)
{
	size_t frame_count = walk->walker->frames.count;
	struct walk quick = *walk;

	quick.may_step_quickly = true;

	bool is_whole = unwind(&quick, sample, *registers);

	if (!quick.needs_all_registers)
		return is_whole;
	walk->walker->frames.count = frame_count;
	return unwind(walk, sample, *registers);
}

/*
 * Node's built-in routines have no call frame information. Those that end in a computed jump, as
 * the interpreter's do, mostly have no frame either: the frame pointer would skip their caller.
 */
static void notice_frameless_builtin(struct walk *walk, const struct live_process *process,
				     struct cursor stack)
{
	if (!walk->site.is_guess || walk->arch->has_link_register || !process->jit ||
	    process->jit->now.runtime != RUNTIME_NODE || walk->mapping->binary->jit ||
	    !address_space_find(walk->space, cursor_u64(&stack)))
		return;
	walk->site = stack_table_site(&walk->walker->table, &walk->walker->table.frameless_rule);
	walk->site.is_guess = true;
}

/* Returns whether the stack is whole. */
static bool push_user_frames(struct stack_walker *walker, struct live_process *process,
			     const struct sample_record *sample)
{
	struct walk walk = walk_start(walker, &process->space);
	struct registers registers = {.pc = sample->ip};
	bool has_registers = sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE;
	bool has_skid = !sample->is_kernel && !sample->is_exact;

	/* A kernel thread, or one that is exiting, has no user stack. */
	if (sample->is_kernel && !has_registers)
		return true;
	if (has_registers)
		walk.arch->read_registers(sample->registers, &registers);
	if (!push_user(&walk, registers.pc, has_skid ? ADDRESS_SKIDDED : ADDRESS_EXACT)) {
		if (!sample->is_kernel)
			push(walker, walker->unknown, 0, ADDRESS_EXACT);
		/* A launched program's first samples can come even before the news of its exec. */
		return sample->is_kernel &&
		       (process->is_starting || !process->space.mappings.count);
	}
	process->is_starting = false;
	notice_frameless_builtin(&walk, process, sample->stack);
	walker->stack_pointer = registers.values[walk.arch->stack_pointer];
	return walker->method != CALL_STACK_NONE &&
	       sample->register_abi == PERF_SAMPLE_REGS_ABI_64 &&
	       unwind_quickly_or_fully(&walk, sample, &registers);
}

uint32_t stack_walker_walk_thread(struct stack_walker *walker, struct live_thread *thread,
				  const struct sample_record *sample)
{
	uint32_t stack = stack_walker_walk(walker, thread->process, sample);

	if (walker->method != CALL_STACK_DWARF || !walker->stack_pointer)
		return stack;
	stack_pages_prepare(&thread->stack_pages, thread->tid, walker->stack_pointer);
	if (walker->ran_out_of_copy)
		stack_pages_fill_hole(&thread->stack_pages, thread->tid,
				      walker->stack_pointer + sample->stack.left);
	return stack;
}

uint32_t stack_walker_marker(struct stack_walker *walker, struct binary *marker)
{
	walker->frames.count = 0;
	push(walker, marker, 0, ADDRESS_EXACT);
	return stack_table_stack(&walker->table, &walker->frames);
}

uint32_t stack_walker_walk(struct stack_walker *walker, struct live_process *process,
			   const struct sample_record *sample)
{
	walker->frames.count = 0;
	if (sample->is_guest)
		push(walker, walker->guest, 0, ADDRESS_EXACT);
	else if (sample->is_kernel)
		push_kernel_frames(walker, sample);
	return stack_walker_walk_below(walker, process, sample);
}

uint32_t stack_walker_walk_below(struct stack_walker *walker, struct live_process *process,
				 const struct sample_record *sample)
{
	walker->stack_pointer = 0;
	walker->ran_out_of_copy = false;
	if (!push_user_frames(walker, process, sample) && walker->method != CALL_STACK_NONE)
		push(walker, walker->truncated, 0, ADDRESS_EXACT);
	return stack_table_stack(&walker->table, &walker->frames);
}

/* Adds the function that was called from just before a return address. False if none was. */
static bool push_callee(struct walk *walk, uint64_t runtime_addr)
{
	const struct architecture *instructions = walk->arch->instructions;
	const struct mapping *mapping = address_space_find(walk->space, runtime_addr);
	struct instruction call;

	if (!mapping || !mapping->binary->file)
		return false;

	uint64_t elf_addr = runtime_addr - mapping->bias - instructions->unit_bytes;
	struct code_view code = elf_file_code_around(mapping->binary->file, elf_addr);

	if (!instructions->decode(&code, elf_addr, &call) || call.flow != FLOW_CALL)
		return false;
	if (!call.target || !push_user(walk, call.target + mapping->bias, ADDRESS_EXACT))
		push(walk->walker, walk->walker->unknown, 0, ADDRESS_EXACT);
	return true;
}

/*
 * A leaf's caller is known only to the link register. But GCC puts that caller's record at the
 * bottom of its frame, and the call which the record returns to tells what function it is. That
 * counts only if it leads to a whole stack.
 */
static bool unwind_past_leaf(struct walk *walk, const struct sample_record *sample,
			     struct registers registers)
{
	const struct arch *arch = walk->arch;
	struct stack_table *table = &walk->walker->table;
	const struct stack_copy stack = {registers.values[arch->stack_pointer], sample->stack.next,
					 sample->stack.left};
	uint64_t record = stack.address + (uint64_t)walk->site.rule->cfa_offset;
	uint64_t return_address = 0;

	if (!stack_copy_read(&stack, record + sizeof(uint64_t), &return_address) ||
	    !push_callee(walk, return_address & walk->code_mask))
		return false;
	registers.values[arch->frame_pointer] = record;
	walk->site = stack_table_site(table, &table->frame_pointer_rule);
	if (unwind_quickly_or_fully(walk, sample, &registers))
		return true;
	walk->walker->frames.count = 1;
	return false;
}

static bool unwind_blocked(struct walk *walk, const struct sample_record *sample,
			   struct registers registers)
{
	const struct unwind_rule *rule = walk->site.rule;

	walk->lacks_frame_pointer = true;
	registers.values[walk->arch->frame_pointer] = UNKNOWN_REGISTER;
	registers.values[walk->arch->return_address] = UNKNOWN_REGISTER;
	if (walk->arch->has_link_register && !rule->is_outermost &&
	    !unwind_rule_find(rule, rule->return_address))
		return unwind_past_leaf(walk, sample, registers);
	return unwind_quickly_or_fully(walk, sample, &registers);
}

uint32_t stack_walker_walk_blocked(struct stack_walker *walker, struct live_process *process,
				   struct registers registers, struct cursor stack)
{
	struct walk walk = walk_start(walker, &process->space);
	const struct sample_record sample = {.stack = stack};
	bool is_whole = false;

	walker->frames.count = 0;
	if (!push_user(&walk, registers.pc, ADDRESS_EXACT))
		push(walker, walker->unknown, 0, ADDRESS_EXACT);
	else if (walker->method != CALL_STACK_NONE)
		is_whole = unwind_blocked(&walk, &sample, registers);
	if (!is_whole && walker->method != CALL_STACK_NONE)
		push(walker, walker->truncated, 0, ADDRESS_EXACT);
	return stack_table_stack(&walker->table, &walker->frames);
}
