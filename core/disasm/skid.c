#include "core/disasm/skid.h"

#include "core/base/memory.h"
#include "core/base/vector.h"

uint8_t *skid_table_create(const struct architecture *architecture,
			   const struct code_view *function)
{
	AUTO_VECTOR VECTOR(uint64_t) targets = {0};
	uint8_t *distances = NEW_ARRAY(uint8_t, function->size);
	struct instruction instruction;
	uint8_t previous_size = 0;
	bool is_gap = false;

	for (size_t offset = 0; offset < function->size; offset += instruction.size) {
		if (!architecture->decode(function, function->address + offset, &instruction))
			instruction = (struct instruction){architecture->unit_bytes, FLOW_TRAP};

		/* What follows a call is reached from the callee's return. */
		bool falls_through =
			instruction.flow == FLOW_NEXT || instruction.flow == FLOW_BRANCH;

		/* The padding after a jump never runs: what follows it is a case of a switch. */
		is_gap = !flow_goes_on(instruction.flow) || (is_gap && instruction.is_padding);
		distances[offset] = instruction.is_repeated ? 0 : previous_size;
		previous_size = falls_through && !is_gap ? instruction.size : 0;
		if (instruction.target - function->address < function->size)
			VECTOR_PUSH(&targets, instruction.target - function->address);
	}
	VECTOR_EACH(target, &targets)
		distances[*target] = 0;
	return distances;
}
