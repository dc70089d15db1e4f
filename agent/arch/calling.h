/* How a thread on this CPU makes a system call, as far as its registers and its code tell. */
#pragma once

#include "agent/arch/arch.h"
#include "agent/waiting/system_call.h"

/* Where the instruction that makes a call gets its number from. */
struct call_site {
	int32_t number;	     /* or SYSCALL_UNKNOWN */
	int32_t in_register; /* if it is not a constant, a register that still has it; or -1 */
};

/* For the address that a system call returns to. `code` may have no bytes. */
struct call_site arch_call_site(const struct code_view *code, uint64_t return_address);

/* Whether the user registers of a sample in the kernel are those of a call in progress. */
bool arch_is_in_system_call(const struct registers *registers);

struct system_call arch_read_system_call(const struct registers *registers, struct call_site site);

/* The other way: sets the registers that hold its arguments. */
void arch_write_system_call(const struct system_call *call, struct registers *registers);
