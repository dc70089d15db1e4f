#include "core/disasm/access_block.h"

#include <string.h>

struct known_registers {
	uint64_t values[BLOCK_REGISTER_COUNT];
	uint64_t mask; /* a bit for each that is known */
	uint64_t bias;
};

static uint64_t find_start(const struct architecture *architecture,
			   const struct code_view *function, const uint8_t *skids, uint64_t address)
{
	for (uint8_t back; (back = skids[address - function->address]); address -= back) {
		struct instruction before;

		if (!architecture->decode(function, address - back, &before) ||
		    before.flow != FLOW_NEXT)
			break;
	}
	return address;
}

void access_block_init(struct access_block *block, const struct architecture *architecture,
		       const struct code_view *function, const uint8_t *skids, uint64_t address)
{
	struct instruction instruction;

	*block = (struct access_block){.end = find_start(architecture, function, skids, address)};
	while (architecture->decode(function, block->end, &instruction)) {
		/* Long code is cut into parts, at the same places whichever address is asked for.
		 */
		if (block->steps.count == BLOCK_STEP_LIMIT && block->end > address)
			break;
		block->steps.count %= BLOCK_STEP_LIMIT;
		VECTOR_PUSH(&block->steps,
			    (struct block_step){block->end,
						architecture->memory_step(function, block->end)});
		block->end += instruction.size;

		size_t offset = block->end - function->address;

		if (instruction.flow != FLOW_NEXT || offset >= function->size || !skids[offset])
			break;
	}
}

void access_block_deinit(struct access_block *block)
{
	vector_deinit(&block->steps);
}

static bool is_known(const struct known_registers *known, int number)
{
	return number < 0 || (known->mask >> number & 1);
}

static bool evaluate(const struct known_registers *known, struct linear_sum sum, uint64_t *out)
{
	uint64_t index = sum.index >= 0 ? known->values[sum.index] : 0;

	if (sum.width != INDEX_WHOLE)
		index = sum.width == INDEX_SIGNED_32 ? (uint64_t)(int32_t)index : (uint32_t)index;
	*out = index * (uint64_t)sum.scale + (uint64_t)sum.displacement;
	if (sum.base != NO_REGISTER)
		*out += sum.base == IMAGE_REGISTER ? known->bias : known->values[sum.base];
	return is_known(known, sum.base) && is_known(known, sum.index);
}

static uint64_t address_of(const struct known_registers *known, const struct memory_step *step)
{
	uint64_t address = 0;

	return step->size && evaluate(known, step->address, &address) ? address : 0;
}

static void set_register(struct known_registers *known, const struct memory_step *step,
			 uint64_t value)
{
	known->values[step->result] = step->is_narrow ? (uint32_t)value : value;
	known->mask |= UINT64_C(1) << step->result;
}

static void step_forward(struct known_registers *known, const struct memory_step *step)
{
	uint64_t value = 0;
	bool has_value = step->result != NO_REGISTER && evaluate(known, step->value, &value);

	known->mask &= ~step->changed_registers;
	if (has_value)
		set_register(known, step, value);
}

/* Only adding to a register can be undone. */
static void step_back(struct known_registers *known, const struct memory_step *step)
{
	struct linear_sum addend = step->value;
	bool adds = step->result != NO_REGISTER && addend.base == step->result &&
		    is_known(known, step->result);
	uint64_t added = 0;

	known->mask &= ~step->changed_registers;
	addend.base = NO_REGISTER;
	if (adds && evaluate(known, addend, &added))
		set_register(known, step, known->values[step->result] - added);
}

void access_block_find_addresses(const struct access_block *block, size_t at,
				 const uint64_t *registers, uint64_t bias, uint64_t *addresses)
{
	struct known_registers later = {.mask = UINT64_MAX, .bias = bias};

	memcpy(later.values, registers, sizeof(later.values));

	struct known_registers earlier = later;

	for (size_t i = at; i < block->steps.count; i++) {
		addresses[i] = address_of(&later, &block->steps.items[i].use);
		step_forward(&later, &block->steps.items[i].use);
	}
	for (size_t i = at; i-- > 0;) {
		step_back(&earlier, &block->steps.items[i].use);
		addresses[i] = address_of(&earlier, &block->steps.items[i].use);
	}
}
