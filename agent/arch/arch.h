/*
 * What the recorder needs to know about a CPU and its ABI. Every build knows each of them: a binary
 * or a sample says which one applies, whatever this machine is.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "agent/arch/calling.h"
#include "core/base/cursor.h"
#include "core/disasm/architecture.h"

enum {
	/* The most that any of them has. */
	ARCH_REGISTER_LIMIT = 33,
	/* For a value that was not sampled. It is no address, nor does it end a stack as 0 does. */
	UNKNOWN_REGISTER = 1,
};

/* All general registers, by their DWARF numbers. */
struct registers {
	uint64_t pc;
	uint64_t values[ARCH_REGISTER_LIMIT];
};

struct arch {
	const struct architecture *instructions;
	uint16_t elf_machine;

	/* Registers go by their DWARF numbers. */
	uint8_t register_count;
	uint8_t frame_pointer;
	uint8_t stack_pointer;
	uint8_t return_address;
	uint8_t call_arguments[SYSCALL_ARGUMENT_COUNT]; /* of a system call */
	uint64_t preserved_registers; /* a bit for each that a function must restore */

	/*
	 * A call leaves its return address in that register, not on the stack. A function that
	 * saves it may sign it first, and may put it anywhere in its frame.
	 */
	bool has_link_register;

	uint64_t sampled_register_mask;	   /* for perf_event_attr.sample_regs_user */
	uint32_t call_slot_relocations[3]; /* the types that set a slot which a PLT stub reads */

	/* Reads the registers of a sample that was taken with that mask. */
	void (*read_registers)(struct cursor sampled, struct registers *out);

	/* The fixed address that the instruction at `address` puts into a register, or 0. */
	uint64_t (*computed_address)(const struct code_view *code, uint64_t address);

	/* For the address that a system call may return to. `code` may have no bytes. */
	struct call_site (*call_site)(const struct code_view *code, uint64_t return_address);

	/* Whether the user registers of a sample in the kernel are those of a call in progress. */
	bool (*is_in_system_call)(const struct registers *registers, struct call_site site);
};

extern const struct arch arch_x86_64;
extern const struct arch arch_aarch64;

/* That of this machine. */
const struct arch *arch_native(void);

/* By an ELF header's e_machine. NULL if its stacks cannot be unwound, nor its code decoded. */
const struct arch *arch_find(unsigned elf_machine);

bool arch_relocation_fills_call_slot(const struct arch *arch, uint32_t type);

struct system_call arch_read_system_call(const struct arch *arch, const struct registers *registers,
					 struct call_site site);

/* The other way: sets the registers that hold its arguments. */
void arch_write_system_call(const struct arch *arch, const struct system_call *call,
			    struct registers *registers);
