/*
 * How far a function has moved the stack pointer since it set its frame pointer. With that, a frame
 * can be unwound although only the stack pointer is known, as of a thread seen through /proc.
 */
#pragma once

#include "core/disasm/architecture.h"

/*
 * `function` is its whole code. Returns false if that is not the same on all paths to `address`, or
 * depends on data, as with alloca().
 */
bool frame_size_at(const struct architecture *instructions, const struct code_view *function,
		   uint64_t address, uint32_t *out);
