/* CPython calls each function through a copy of a few instructions, which its perf map names. */
#pragma once

#include "agent/unwind/rule.h"

/*
 * On x86-64 it holds at each of those instructions, whether or not they set up a frame pointer. On
 * AArch64 it holds where the call returns to.
 */
struct unwind_rule python_trampoline_rule(const struct arch *arch);
