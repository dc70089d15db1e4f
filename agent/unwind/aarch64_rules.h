/* The frames of AArch64 that call frame information leaves out, or gets wrong. */
#pragma once

#include "agent/unwind/rule.h"

/* For the two instructions that a signal handler returns to. False anywhere else. */
bool aarch64_signal_rule(const struct code_view *code, uint64_t address, struct unwind_rule *out);

/* For a function of Go that has taken that much stack, as its table says. */
struct unwind_rule aarch64_go_rule(int32_t frame_bytes, bool is_preemption);

/*
 * Up to version 14, LLVM describes a frame only once it is whole, and says nothing as it is taken
 * down. This is whether the instructions before `address` have left the stated rule behind.
 */
bool aarch64_rule_is_stale(const struct unwind_rule *rule, const struct code_view *code,
			   uint64_t address);
