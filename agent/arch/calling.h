/* How a thread makes a system call, as far as its code tells. */
#pragma once

#include "agent/waiting/system_call.h"
#include "core/disasm/instruction.h"

/* Where the instruction that makes a call gets its number from. */
struct call_site {
	int32_t number;	     /* or SYSCALL_UNKNOWN, or SYSCALL_NONE where surely none is made */
	int32_t in_register; /* if it is not a constant, a register that still has it; or -1 */
};

/* As `call_site` in struct arch. */
struct call_site call_site_x86_64(const struct code_view *code, uint64_t return_address);
