#include "agent/unwind/code_scan.h"

enum {
	WORD_BYTES = sizeof(uint64_t),
	INSTRUCTION_LIMIT = 2000,
	FRAME_LIMIT_BYTES = 1 << 24,
};

/* One way through the code. Offsets count from `base` as it is at the start of the scan. */
struct path {
	const struct arch *arch;
	uint64_t address;
	bool is_after_call;
	bool lacks_link; /* a call has overwritten the link register, if there is one */
	uint8_t base;
	int64_t stack_offset;
	bool has_set_frame;
	int64_t frame_offset;

	/* A bit for each register that has a slot: one that it is loaded from, or was stored to. */
	uint64_t restored;
	uint64_t stored;
	int64_t slots[ARCH_REGISTER_LIMIT];
};

struct scan {
	const struct code_view *code;
	VECTOR(struct path) waiting;
	struct map visited;
};

static bool is_preserved(const struct path *path, int number)
{
	return number >= 0 && (path->arch->preserved_registers >> number & 1);
}

/* Only the first store of a register is of the value that it has at the start. */
static void store(struct path *path, int number, int64_t offset)
{
	if (!is_preserved(path, number) || ((path->restored | path->stored) >> number & 1))
		return;
	if (number == path->arch->return_address && path->lacks_link)
		return;
	path->stored |= 1ULL << number;
	path->slots[number] = offset;
}

/* A slot that is filled on the way, as any below the stack pointer is, leaves a register as it was.
 */
static void restore(struct path *path, int number, int64_t offset)
{
	if (!is_preserved(path, number))
		return;

	uint64_t bit = 1ULL << number;
	bool is_filled = (path->stored & bit) && path->slots[number] == offset;

	path->restored &= ~bit;
	if (!is_filled && (offset >= 0 || path->base == path->arch->frame_pointer)) {
		path->restored |= bit;
		path->stored &= ~bit;
		path->slots[number] = offset;
	}
	if (number == path->arch->return_address)
		path->lacks_link = !is_filled && !(path->restored & bit);
}

static void transfer(struct path *path, struct stack_effect effect)
{
	for (int i = 0; i < 2; i++) {
		int64_t offset = path->stack_offset + effect.offset + (int64_t)i * WORD_BYTES;

		if (effect.action == STACK_LOAD)
			restore(path, effect.numbers[i], offset);
		else
			store(path, effect.numbers[i], offset);
	}
}

static void return_to_frame(struct path *path, int64_t offset)
{
	if (!path->has_set_frame) {
		path->base = path->arch->frame_pointer;
		path->restored = 0;
		path->stored = 0;
	}
	path->stack_offset = path->frame_offset + offset;
}

/* Returns false if the path cannot be followed further. */
static bool apply(struct path *path, struct stack_effect effect)
{
	switch (effect.action) {
	case STACK_LOAD:
	case STACK_STORE:
		transfer(path, effect);
		break;
	case STACK_SET_FRAME:
		path->has_set_frame = true;
		path->frame_offset = path->stack_offset + effect.offset;
		break;
	case STACK_FROM_FRAME:
		return_to_frame(path, effect.offset);
		break;
	case STACK_LEAVE:
		return_to_frame(path, 0);
		restore(path, path->arch->frame_pointer, path->stack_offset);
		path->stack_offset += WORD_BYTES;
		break;
	case STACK_PADDING:
		/* The call never returns, and this leads into another function. */
		return !path->is_after_call;
	default:
		break;
	}
	path->stack_offset += effect.move;
	return effect.action != STACK_UNPREDICTABLE;
}

static bool can_return(const struct path *path)
{
	return path->stack_offset >= 0 && path->stack_offset < FRAME_LIMIT_BYTES &&
	       !(path->arch->has_link_register && path->lacks_link);
}

/* Returns true at a return, or at a jump through a fixed slot, which leaves the function too. */
static bool follow(struct scan *scan, struct path *path)
{
	const struct architecture *instructions = path->arch->instructions;
	struct instruction instruction;

	while (scan->visited.count < INSTRUCTION_LIMIT &&
	       map_get(&scan->visited, path->address) == NO_INDEX &&
	       instructions->decode(scan->code, path->address, &instruction)) {
		enum instruction_flow flow = instruction.flow;

		map_put(&scan->visited, path->address, 0);
		if (flow == FLOW_RETURN || (flow == FLOW_JUMP && instruction.target_slot))
			return can_return(path);
		if (flow == FLOW_TRAP ||
		    (flow == FLOW_NEXT &&
		     !apply(path, instructions->stack_effect(scan->code, path->address))))
			return false;
		path->is_after_call = flow == FLOW_CALL;
		path->lacks_link |= path->is_after_call;
		if (flow == FLOW_BRANCH) {
			VECTOR_PUSH(&scan->waiting, *path);
			VECTOR_LAST(&scan->waiting).address = instruction.target;
		}
		path->address =
			flow == FLOW_JUMP ? instruction.target : path->address + instruction.size;
	}
	return false;
}

static struct unwind_rule rule_at_return(const struct path *path)
{
	int64_t cfa_offset = path->stack_offset + (path->arch->has_link_register ? 0 : WORD_BYTES);
	struct unwind_rule rule = unwind_rule_plain(path->arch, path->base, (int32_t)cfa_offset);

	for (unsigned number = 0; number < path->arch->register_count; number++) {
		if (path->restored >> number & 1)
			unwind_rule_add_saved(&rule, number,
					      (int32_t)(path->slots[number] - cfa_offset));
	}
	return rule;
}

bool code_scan_find_rule(const struct arch *arch, const struct code_view *code, uint64_t address,
			 bool is_after_call, struct unwind_rule *out)
{
	struct scan scan = {.code = code};
	struct path path = {
		.arch = arch,
		.address = address,
		.is_after_call = is_after_call,
		.lacks_link = is_after_call,
		.base = arch->stack_pointer,
	};
	bool has_returned = follow(&scan, &path);

	while (!has_returned && scan.waiting.count) {
		path = scan.waiting.items[--scan.waiting.count];
		has_returned = follow(&scan, &path);
	}
	if (has_returned)
		*out = rule_at_return(&path);
	vector_deinit(&scan.waiting);
	map_deinit(&scan.visited);
	return has_returned;
}
