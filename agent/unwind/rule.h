/*
 * How to get from a frame's registers to its caller's. A rule is taken from the call frame
 * information once for each address, and applying it touches neither libdw nor any file.
 */
#pragma once

#include <elfutils/libdw.h>

#include "agent/arch/arch.h"
#include "core/base/string_pool.h"

struct expression {
	const Dwarf_Op *operations; /* owned by libdw */
	size_t count;
};

enum recovery {
	RECOVER_SAVED,	    /* from memory at the CFA plus `offset` */
	RECOVER_VALUE,	    /* it is the CFA plus `offset` */
	RECOVER_REGISTER,   /* from register number `offset` */
	RECOVER_EXPRESSION, /* by a DWARF expression */
};

struct register_rule {
	uint16_t number;
	uint16_t recovery; /* enum recovery */
	int32_t offset;
	struct expression expression;
};

/* Registers without a rule keep their values. The CFA is the caller's stack pointer. */
struct unwind_rule {
	struct expression cfa_expression; /* if it has operations, in place of the next two */
	int32_t cfa_offset;
	uint8_t cfa_register;
	uint8_t return_address; /* the register that holds it, once the others are recovered */
	uint8_t register_count;
	bool is_outermost; /* the start of a process or a thread */
	bool is_signal;	   /* its caller was interrupted, so that address is no return address */
	struct register_rule registers[ARCH_REGISTER_LIMIT];
};

/* How much of it is in use. */
static inline size_t unwind_rule_bytes(const struct unwind_rule *rule)
{
	return offsetof(struct unwind_rule, registers) +
	       rule->register_count * sizeof(struct register_rule);
}

/* A rule for a frame with its return address where the call left it, and no saved registers. */
struct unwind_rule unwind_rule_plain(const struct arch *arch, uint8_t cfa_register,
				     int32_t cfa_offset);

/* Says that a register is saved at the CFA plus `offset`. */
void unwind_rule_add_saved(struct unwind_rule *rule, uint16_t number, int32_t offset);

/* NULL if the register keeps its value. */
const struct register_rule *unwind_rule_find(const struct unwind_rule *rule, uint16_t number);

/*
 * The rule for a function that has saved the frame pointer next to its return address, and pointed
 * it at that record. With a link register, the caller's stack pointer may be higher than it says.
 */
struct unwind_rule unwind_rule_frame_pointer(const struct arch *arch);

/* Whether the function has such a record. */
bool unwind_rule_keeps_frame_pointer(const struct arch *arch, const struct unwind_rule *rule);

/* Returns false if the information does not cover the address. The rule holds up to *end. */
bool unwind_rule_from_cfi(const struct arch *arch, Dwarf_CFI *cfi, uint64_t elf_addr,
			  struct unwind_rule *out, uint64_t *end);
