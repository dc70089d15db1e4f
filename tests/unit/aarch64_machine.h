/*
 * Runs AArch64 code on any machine, as far as calls, returns and the stack go. Other instructions
 * do nothing, so the code must not branch on data. It knows the true stack at every instruction.
 */
#pragma once

#include "agent/binary/elf_file.h"

/* Where the code is mapped, and where the stack ends: as under a kernel with 39-bit addresses. */
#define MACHINE_BIAS 0x7f80000000ULL
#define MACHINE_STACK_END 0x7ffffff000ULL

enum {
	MACHINE_STACK_BYTES = 60 * 1024,
	MACHINE_DEPTH_LIMIT = 16,
};

struct machine {
	const struct elf_file *file;
	struct registers registers;
	uint8_t stack[MACHINE_STACK_BYTES];
	uint64_t callers[MACHINE_DEPTH_LIMIT]; /* outermost first */
	size_t depth;
};

/* Compiles and links C with clang. The flags end in NULL. Skips the test if clang cannot. */
struct elf_file *machine_compile(const char *source, const char *const *flags);

/* The run-time address of a function. */
uint64_t machine_find(const struct machine *machine, const char *name);

/* Starts at the file's entry. */
void machine_init(struct machine *machine, const struct elf_file *file);

/* Runs one instruction. Returns false at a `brk`. */
bool machine_step(struct machine *machine);

/* Enters a handler as the kernel does. It returns to `trampoline`. */
void machine_signal(struct machine *machine, uint64_t handler, uint64_t trampoline);

/* Checks that the address is in the stack. */
uint8_t *machine_memory(struct machine *machine, uint64_t address);
