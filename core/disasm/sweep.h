/* Cutting a function's bytes into instructions, whatever else lies among them. */
#pragma once

#include "core/base/vector.h"
#include "core/disasm/architecture.h"

struct placed_instruction {
	uint64_t address;
	uint64_t target; /* as in struct instruction */
	enum instruction_flow flow;
	uint8_t size;
	bool is_padding;
	bool is_system_call;
	bool is_data; /* bytes that are no instruction; its flow is FLOW_TRAP */
};

struct instruction_list {
	struct placed_instruction *items;
	size_t count;
	size_t capacity;
};

/*
 * Appends items that cover every byte once, in order. `is_start` tells for each byte whether an
 * instruction is known to start there, as at a sampled address. No item reaches across such a
 * byte, nor does unreached code across a jump's target, so the sweep finds its way back after data.
 */
void sweep_code(const struct architecture *architecture, const struct code_view *code,
		const bool *is_start, struct instruction_list *out);
