/*
 * Unwind rules for code that comes without any: PLT stubs, start-up code, hand-written assembly.
 * The instructions are followed from an address to a return, adding up what they do to the stack.
 */
#pragma once

#include "agent/unwind/rule.h"
#include "core/disasm/instruction.h"

/* Returns false if no path to a return is simple enough to follow. */
bool code_scan_find_rule(const struct arch *arch, const struct code_view *code, uint64_t address,
			 bool is_after_call, struct unwind_rule *out);
