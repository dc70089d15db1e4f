/* CPython calls each function through a copy of a few instructions, which its perf map names. */
#pragma once

#include "agent/unwind/rule.h"

/* Holds at each of those instructions, whether or not they set up a frame pointer. */
struct unwind_rule python_trampoline_rule(void);
