/* The addresses that a block used during a burst, and the patterns in them. It does no I/O. */
#pragma once

#include "agent/analyses/simulate/geometry.h"
#include "core/disasm/access_block.h"
#include "core/profile/accesses.h"

/* A pattern's first so many accesses say how much of a line it uses, and whether it comes back. */
#define TRACE_WINDOW 256

struct trace {
	const struct access_block *block;
	size_t hits;
	uint64_t *addresses; /* for each hit, one for each step; 0 where it is not known */
};

static inline uint64_t trace_address(const struct trace *trace, size_t hit, size_t step)
{
	return trace->addresses[hit * trace->block->steps.count + step];
}

/* The address that a step nearly always had, or 0. */
uint64_t trace_fixed_address(const struct trace *trace, size_t step);

/* How many accesses it takes to tell whether a loop outgrows that cache. */
static inline size_t trace_accesses_to_fill(const struct cache_shape *cache)
{
	return 3 * (size_t)(cache->size_bytes / cache->line_bytes);
}

/*
 * The pattern of a step that has addresses, but no fixed one. It sets `is_copy` for that step and
 * for its unrolled copies, and leaves the pattern's place and object zero.
 */
struct access_pattern trace_find_pattern(const struct trace *trace, size_t step,
					 const struct cache_shape *cache,
					 bool is_copy[BLOCK_STEP_LIMIT]);
