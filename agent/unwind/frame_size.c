#include "agent/unwind/frame_size.h"

#include "core/base/map.h"
#include "core/base/vector.h"

enum {
	STEP_LIMIT = 100000,
	SIZE_LIMIT = 1 << 24,
	/* In place of a size: before the frame pointer is set, and after a move by any amount. */
	NO_FRAME = SIZE_LIMIT + 1,
	ANY_SIZE,
};

struct point {
	uint64_t address;
	uint32_t size;
};

struct search {
	const struct architecture *instructions;
	const struct code_view *code;
	struct map size_by_address;
	VECTOR(struct point) waiting;
	uint32_t size_at_table; /* at the jumps whose targets are not known; NO_INDEX without any */
};

static uint32_t size_after(uint32_t size, struct stack_effect effect)
{
	int64_t moved = size;

	if (size == NO_FRAME && effect.action != STACK_SET_FRAME)
		return NO_FRAME;
	if (effect.action == STACK_UNPREDICTABLE || effect.action == STACK_LEAVE)
		return ANY_SIZE;
	if (size == NO_FRAME)
		moved = effect.offset;
	else if (effect.action == STACK_FROM_FRAME)
		moved = -effect.offset;
	else if (size == ANY_SIZE)
		return ANY_SIZE;
	else
		moved -= effect.move;
	return moved < 0 || moved > SIZE_LIMIT ? ANY_SIZE : (uint32_t)moved;
}

/* Returns whether that is news. Paths that disagree leave the size open. */
static bool reach(struct search *search, struct point *point)
{
	uint32_t known = map_get(&search->size_by_address, point->address);

	if (known == point->size || known == ANY_SIZE)
		return false;
	if (known != NO_INDEX)
		point->size = ANY_SIZE;
	map_put(&search->size_by_address, point->address, point->size);
	return true;
}

/* One that is made after the frame has been taken down is a call. */
static void note_table_jump(struct search *search, uint32_t size)
{
	if (size >= NO_FRAME)
		return;
	search->size_at_table = search->size_at_table == NO_INDEX || search->size_at_table == size
					? size
					: ANY_SIZE;
}

static void follow(struct search *search, struct point point)
{
	struct instruction instruction;

	while (search->size_by_address.count < STEP_LIMIT && reach(search, &point) &&
	       search->instructions->decode(search->code, point.address, &instruction)) {
		if (instruction.flow == FLOW_NEXT)
			point.size = size_after(point.size, search->instructions->stack_effect(
								    search->code, point.address));
		if (instruction.flow == FLOW_JUMP && !instruction.target)
			note_table_jump(search, point.size);
		else if (instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH)
			VECTOR_PUSH(&search->waiting,
				    (struct point){instruction.target, point.size});
		if (!flow_goes_on(instruction.flow))
			return;
		point.address += instruction.size;
	}
}

static void follow_all(struct search *search, struct point first)
{
	VECTOR_PUSH(&search->waiting, first);
	while (search->waiting.count)
		follow(search, search->waiting.items[--search->waiting.count]);
}

/* The cases of a switch are the code that nothing else leads to. */
static void follow_cases(struct search *search, uint64_t wanted)
{
	struct instruction instruction;

	for (uint64_t at = search->code->address;
	     at <= wanted && search->instructions->decode(search->code, at, &instruction);
	     at += instruction.size) {
		if (map_get(&search->size_by_address, at) == NO_INDEX && !instruction.is_padding)
			follow_all(search, (struct point){at, search->size_at_table});
	}
}

bool frame_size_at(const struct architecture *instructions, const struct code_view *function,
		   uint64_t address, uint32_t *out)
{
	struct search search = {instructions, function, .size_at_table = NO_INDEX};

	follow_all(&search, (struct point){function->address, NO_FRAME});
	if (map_get(&search.size_by_address, address) == NO_INDEX &&
	    search.size_at_table != NO_INDEX)
		follow_cases(&search, address);
	*out = search.size_by_address.count < STEP_LIMIT ? map_get(&search.size_by_address, address)
							 : ANY_SIZE;
	map_deinit(&search.size_by_address);
	vector_deinit(&search.waiting);
	return *out <= SIZE_LIMIT;
}
