#include "core/disasm/sweep.h"

#include "core/base/memory.h"

enum {
	DATA_BYTES_PER_ITEM = 8
};

static bool has_mark_inside(const bool *marks, size_t offset, size_t size)
{
	for (size_t i = 1; i < size; i++) {
		if (marks[offset + i])
			return true;
	}
	return false;
}

static void add_data(struct instruction_list *out, uint64_t address, size_t size, bool may_join)
{
	struct placed_instruction *last = may_join ? &VECTOR_LAST(out) : NULL;

	if (last && last->is_data && last->size + size <= DATA_BYTES_PER_ITEM)
		last->size += size;
	else
		VECTOR_PUSH(out, (struct placed_instruction){.address = address,
							     .flow = FLOW_TRAP,
							     .size = (uint8_t)size,
							     .is_data = true});
}

void sweep_code(const struct architecture *architecture, const struct code_view *code,
		const bool *is_start, struct instruction_list *out)
{
	AUTO_FREE bool *is_target = NEW_ARRAY(bool, code->size);
	/* Only code that is surely reached is believed about where other code starts. */
	bool is_reached = true;

	for (size_t offset = 0; offset < code->size;) {
		uint64_t address = code->address + offset;
		bool is_marked = is_start[offset] || is_target[offset];
		struct instruction found;

		is_reached |= is_marked;
		if (!architecture->decode(code, address, &found) ||
		    has_mark_inside(is_start, offset, found.size) ||
		    (!is_reached && has_mark_inside(is_target, offset, found.size))) {
			size_t size = code->size - offset < architecture->unit_bytes
					      ? code->size - offset
					      : architecture->unit_bytes;

			add_data(out, address, size, offset > 0 && !is_marked);
			offset += size;
			is_reached = false;
			continue;
		}
		if (is_reached && found.target && found.target - code->address < code->size)
			is_target[found.target - code->address] = true;
		VECTOR_PUSH(out, (struct placed_instruction){address, found.target, found.flow,
							     found.size, found.is_padding,
							     found.is_system_call});
		is_reached = is_reached && flow_goes_on(found.flow);
		offset += found.size;
	}
}
