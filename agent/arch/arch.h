/* What the recorder needs to know about the CPU that it runs on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/cursor.h"
#include "core/disasm/architecture.h"

#if defined(__x86_64__)
/* Registers go by their DWARF numbers. */
enum {
	ARCH_FRAME_POINTER = 6,
	ARCH_STACK_POINTER = 7,
	ARCH_RETURN_ADDRESS = 16,
	ARCH_REGISTER_COUNT = 17
};
#else
#error "Perfboard records on x86-64 only."
#endif

struct registers {
	uint64_t pc;
	uint64_t values[ARCH_REGISTER_COUNT];
};

/* The e_machine of programs whose stacks can be unwound and whose code can be decoded. */
extern const unsigned arch_elf_machine;
extern const struct architecture *const arch_instruction_set;

/* For perf_event_attr.sample_regs_user. */
uint64_t arch_sampled_register_mask(void);

/* Reads the registers of a sample that was taken with that mask. */
void arch_read_registers(struct cursor sampled, struct registers *out);

/* Whether a relocation of this type sets a slot that a PLT stub jumps through. */
bool arch_relocation_fills_call_slot(uint32_t type);

/* Whether a function must leave this register as it found it. */
bool arch_register_is_preserved(int number);

/* The name that a hypervisor gives itself, such as "KVM"; or NULL. The caller frees it. */
char *arch_hypervisor_name(void);

/* The fixed address that the instruction at `address` puts into a register, or 0. */
uint64_t arch_computed_address(const struct code_view *code, uint64_t address);
