/* AArch64 instructions, by their encodings in the Arm Architecture Reference Manual, C4.1. */
#pragma once

#include "core/disasm/instruction.h"

enum {
	AARCH64_WORD_BYTES = 4,

	/* DWARF's numbers. Those of x0 to x30, and of sp as a base, are also the encodings'. */
	AARCH64_FP = 29,
	AARCH64_LR = 30,
	AARCH64_SP = 31,
	AARCH64_PC = 32,
};

#define AARCH64_SVC_0 0xd4000001U
#define AARCH64_NOP 0xd503201fU

/* Outside the code it is 0, which is an undefined instruction. */
uint32_t aarch64_word_at(const struct code_view *code, uint64_t address);

static inline uint32_t aarch64_field(uint32_t word, unsigned lowest_bit, unsigned bits)
{
	return word >> lowest_bit & ((1U << bits) - 1);
}

static inline int64_t aarch64_signed_field(uint32_t word, unsigned lowest_bit, unsigned bits)
{
	int64_t sign = INT64_C(1) << (bits - 1);

	return (aarch64_field(word, lowest_bit, bits) ^ sign) - sign;
}

/* The fixed address that the `adr`, or the `add` after an `adrp`, at `address` gives; or 0. */
uint64_t aarch64_computed_address(const struct code_view *code, uint64_t address);

/* For the `br` of a PLT stub: where its target was loaded from. Else 0. */
uint64_t aarch64_jump_slot(const struct code_view *code, uint64_t address);

/* As `stack_effect` in struct architecture. */
struct stack_effect aarch64_stack_effect(const struct code_view *code, uint64_t address);
