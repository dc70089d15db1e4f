/*
 * Stacks laid out so that a query reads them from start to end. Following each stack's links would
 * miss the cache at every step, and more often the larger the run. No result depends on it.
 */
#pragma once

#include "core/profile/profile.h"

/* How many rows ahead a loop asks for the memory that a row links to, so that misses overlap. */
#define LOOKAHEAD 64

struct call {
	uint32_t frame;
	uint32_t function : 31; /* the frame's */
	bool is_inlined : 1;
};

/* The frames of each stack's own location, outermost first. */
struct call_table {
	VECTOR(struct call) calls;
	VECTOR(uint32_t) starts; /* for each stack, and then the end of the last */
	bool is_depth_first;	 /* whether the stacks are numbered so */
};

static inline struct call call_table_innermost(const struct call_table *table, size_t stack)
{
	return table->calls.items[table->starts.items[stack + 1] - 1];
}

void call_table_destroy(struct call_table *table);
DEFINE_AUTO_DESTROY(call_table)

/* The profile's own table. If it has none, one is made and also left in *owned. */
const struct call_table *profile_call_table(const struct profile *profile,
					    struct call_table **owned);

/* The stacks depth first, or NULL if they are numbered so. The caller frees it. */
uint32_t *profile_depth_first_order(const struct profile *profile);

/* Numbers the stacks depth first, and gives the profile its tables. It must not grow afterwards. */
void profile_arrange(struct profile *profile);
