/* Which memory an instruction uses, and what it does to the registers that addresses come from. */
#pragma once

#include "core/disasm/instruction.h"

/* Registers go by their DWARF numbers. */
enum {
	NO_REGISTER = -1,
	IMAGE_REGISTER = -2, /* as a base: the displacement is an address in the binary */
};

enum index_width {
	INDEX_WHOLE,
	INDEX_UNSIGNED_32,
	INDEX_SIGNED_32,
};

/* base + index * scale + displacement */
struct linear_sum {
	int8_t base;
	int8_t index;
	uint8_t width; /* enum index_width */
	int64_t scale;
	int64_t displacement;
};

static inline struct linear_sum linear_offset(int base, int64_t displacement)
{
	return (struct linear_sum){(int8_t)base, NO_REGISTER, .displacement = displacement};
}

/* Pushes, string instructions, gathers, prefetches and thread-local data have no access here. */
struct memory_step {
	uint16_t size; /* of the access; 0 if there is none */
	bool reads;
	bool writes;
	bool is_atomic;
	struct linear_sum address; /* from the registers before it runs */

	uint64_t changed_registers; /* a bit for each that it may change */
	int8_t result;		    /* the one of those that becomes `value`, or NO_REGISTER */
	bool is_narrow;		    /* the result is cut to 32 bits */
	struct linear_sum value;
};

/* As `memory_step` in struct architecture. */
struct memory_step x86_64_memory_step(const struct code_view *code, uint64_t address);
struct memory_step aarch64_memory_step(const struct code_view *code, uint64_t address);
