/* What a memory analysis hands to the naming thread. */
#pragma once

#include "agent/waiting/clue.h"
#include "core/base/vector.h"
#include "core/profile/accesses.h"

/* Where data lies, for its name. */
struct data_origin {
	enum data_region region;
	uint32_t owner; /* static data: its module in the harvests; a stack: its thread's id, or 0
			   for the main one */
	uint64_t elf_addr; /* of static data */
};

/* Its `labels` are still the account of a marked region. */
struct new_access {
	struct data_access row;
	struct data_origin origin;
};

struct new_pattern {
	struct access_pattern row;
	struct data_origin origin;
};

struct memory_harvest {
	VECTOR(struct new_access) accesses;
	VECTOR(struct new_pattern) patterns;
	int burst_refusal; /* the errno for which no burst has worked so far, or 0 */
	bool is_unjudged;  /* an execution has ended, and some hot code has not been measured */
};

static inline void memory_harvest_deinit(struct memory_harvest *harvest)
{
	vector_deinit(&harvest->accesses);
	vector_deinit(&harvest->patterns);
}
