#include "agent/unwind/code_scan.h"

enum {
	WORD_BYTES = sizeof(uint64_t),
	INSTRUCTION_LIMIT = 2000,
	FRAME_LIMIT_BYTES = 1 << 24,
};

/* One way through the code. Offsets count from `base` as it is at the start of the scan. */
struct path {
	uint64_t address;
	bool is_after_call;
	uint8_t base;
	int64_t stack_offset;
	bool has_set_frame;
	int64_t frame_offset;
	uint32_t restored; /* a bit for each register that has a slot */
	int64_t slots[ARCH_REGISTER_COUNT];
};

struct scan {
	const struct code_view *code;
	VECTOR(struct path) waiting;
	struct map visited;
};

/* A slot below the starting stack pointer is filled on the way, so the register is as it was. */
static void restore(struct path *path, int number, int64_t offset)
{
	if (number < 0 || !arch_register_is_preserved(number))
		return;
	path->restored &= ~(1U << number);
	if (offset >= 0 || path->base == ARCH_FRAME_POINTER)
		path->restored |= 1U << number;
	path->slots[number] = offset;
}

static void pop(struct path *path, int number)
{
	restore(path, number, path->stack_offset);
	path->stack_offset += WORD_BYTES;
}

static void return_to_frame(struct path *path, int64_t offset)
{
	if (!path->has_set_frame) {
		path->base = ARCH_FRAME_POINTER;
		path->restored = 0;
	}
	path->stack_offset = path->frame_offset + offset;
}

/* Returns false if the path cannot be followed further. */
static bool apply(struct path *path, struct stack_effect effect)
{
	switch (effect.action) {
	case STACK_MOVE:
		path->stack_offset += effect.amount;
		break;
	case STACK_POP:
		pop(path, effect.number);
		break;
	case STACK_LOAD:
		restore(path, effect.number, path->stack_offset + effect.amount);
		break;
	case STACK_SET_FRAME:
		path->has_set_frame = true;
		path->frame_offset = path->stack_offset;
		break;
	case STACK_FROM_FRAME:
		return_to_frame(path, effect.amount);
		break;
	case STACK_LEAVE:
		return_to_frame(path, 0);
		pop(path, ARCH_FRAME_POINTER);
		break;
	case STACK_PADDING:
		/* The call never returns, and this leads into another function. */
		return !path->is_after_call;
	default:
		break;
	}
	return effect.action != STACK_UNPREDICTABLE;
}

/* Returns true at a return, or at a jump through a fixed slot, which leaves the function too. */
static bool follow(struct scan *scan, struct path *path)
{
	struct instruction instruction;

	while (scan->visited.count < INSTRUCTION_LIMIT &&
	       map_get(&scan->visited, path->address) == NO_INDEX &&
	       instruction_decode(scan->code, path->address, &instruction)) {
		enum instruction_flow flow = instruction.flow;

		map_put(&scan->visited, path->address, 0);
		if (flow == FLOW_RETURN || (flow == FLOW_JUMP && instruction.target_slot))
			return path->stack_offset >= 0 && path->stack_offset < FRAME_LIMIT_BYTES;
		if (flow == FLOW_TRAP ||
		    (flow == FLOW_NEXT &&
		     !apply(path, instruction_stack_effect(scan->code, path->address))))
			return false;
		path->is_after_call = flow == FLOW_CALL;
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
	int64_t cfa_offset = path->stack_offset + WORD_BYTES;
	struct unwind_rule rule = unwind_rule_plain(path->base, (int32_t)cfa_offset);

	for (unsigned number = 0; number < ARCH_REGISTER_COUNT; number++) {
		if (path->restored >> number & 1)
			unwind_rule_add_saved(&rule, number,
					      (int32_t)(path->slots[number] - cfa_offset));
	}
	return rule;
}

bool code_scan_find_rule(const struct code_view *code, uint64_t address, bool is_after_call,
			 struct unwind_rule *out)
{
	struct scan scan = {.code = code};
	struct path path = {
		.address = address, .is_after_call = is_after_call, .base = ARCH_STACK_POINTER};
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
