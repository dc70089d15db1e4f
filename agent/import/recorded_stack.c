#include "agent/import/recorded_stack.h"

enum {
	/* The default of kernel.perf_event_max_stack. */
	CHAIN_LIMIT = 127,
};

struct chain_walk {
	struct stack_walker *walker;
	const struct recorded_code *code;
	const struct address_space *space;
	size_t known_count; /* the frames up to the last that is in a binary */
};

static void push(struct chain_walk *walk, bool is_kernel, uint64_t address, enum address_kind kind)
{
	struct stack_walker *walker = walk->walker;
	uint64_t inside = address - (kind == ADDRESS_RETURN);
	const struct mapping *mapping = is_kernel ? recorded_code_in_kernel(walk->code, inside)
						  : address_space_find(walk->space, inside);

	VECTOR_PUSH(&walker->frames, mapping ? stack_table_location(&walker->table, mapping->binary,
								    address - mapping->bias, kind)
					     : stack_table_location(&walker->table, walker->unknown,
								    0, ADDRESS_EXACT));
	if (mapping || walker->frames.count == 1)
		walk->known_count = walker->frames.count;
}

/* The chain of the sample's own mode starts with the sampled address again. */
static void push_chain(struct chain_walk *walk, const struct sample_record *sample, bool with_user)
{
	uint64_t own_context = sample->is_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	uint64_t context = own_context;
	bool is_first = true;

	for (struct cursor chain = sample->callchain; chain.left;) {
		uint64_t address = cursor_u64(&chain);

		if (address >= PERF_CONTEXT_MAX) {
			context = address;
			is_first = true;
			continue;
		}
		if (address && !(is_first && context == own_context) &&
		    (context == PERF_CONTEXT_KERNEL || (with_user && context == PERF_CONTEXT_USER)))
			push(walk, context == PERF_CONTEXT_KERNEL, address,
			     is_first ? ADDRESS_EXACT : ADDRESS_RETURN);
		is_first = false;
	}
	/* A chain of frame pointers mostly ends in rubbish. */
	walk->walker->frames.count = walk->known_count;
}

bool event_can_unwind(const struct perf_event_attr *attr, const struct arch *arch)
{
	return arch && (attr->sample_type & PERF_SAMPLE_STACK_USER) &&
	       (attr->sample_type & PERF_SAMPLE_REGS_USER);
}

/* From the registers that perf asked for to those that the recorder would have. */
static struct cursor pick_registers(struct cursor given, uint64_t given_mask, uint64_t wanted_mask,
				    uint64_t *values)
{
	size_t count = 0;

	for (uint64_t bit = 1; bit && bit <= wanted_mask; bit <<= 1) {
		uint64_t value = given_mask & bit ? cursor_u64(&given) : UNKNOWN_REGISTER;

		if (wanted_mask & bit)
			values[count++] = value;
	}
	return cursor_over(values, count * sizeof(*values));
}

uint32_t recorded_stack_walk(struct stack_walker *walker, const struct recorded_code *code,
			     struct live_process *process, const struct sample_record *sample,
			     const struct perf_event_attr *attr)
{
	struct chain_walk walk = {walker, code, &process->space};
	bool unwinds = attr && sample->register_abi == PERF_SAMPLE_REGS_ABI_64;
	bool has_skid = !sample->is_kernel && !sample->is_exact;
	uint64_t values[ARCH_REGISTER_LIMIT];
	struct sample_record own = *sample;

	if (sample->is_guest)
		return stack_walker_marker(walker, walker->guest);
	walker->frames.count = 0;
	if (sample->is_kernel || !unwinds) {
		push(&walk, sample->is_kernel, sample->ip,
		     has_skid ? ADDRESS_SKIDDED : ADDRESS_EXACT);
		push_chain(&walk, sample, !unwinds);
	}
	if (unwinds) {
		own.registers = pick_registers(sample->registers, attr->sample_regs_user,
					       walker->table.arch->sampled_register_mask, values);
		return stack_walker_walk_below(walker, process, &own);
	}
	if (walker->frames.count >= CHAIN_LIMIT || sample->stack.left)
		VECTOR_PUSH(&walker->frames, stack_table_location(&walker->table, walker->truncated,
								  0, ADDRESS_EXACT));
	return stack_table_stack(&walker->table, &walker->frames);
}
