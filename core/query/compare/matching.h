/* Finding which functions of two runs are the same function. */
#pragma once

#include "core/query/compare/binaries.h"
#include "core/query/symbol_stem.h"

/*
 * Functions with one number are the same: within a run, the parts and clones that a compiler made
 * of one function; across runs, its builds. Static functions of one name and overloads are not.
 */
struct matching {
	uint32_t *numbers[SIDE_COUNT]; /* for each function of each run */
	size_t count;		       /* numbers are below this; some are unused */
	/* For each number: the other run has namesakes, but nothing tells which of them it is. */
	bool *is_ambiguous;
	struct counterpart *counterparts[SIDE_COUNT]; /* for each module of each run */
};

struct matching matching_find(const struct profile *const profiles[SIDE_COUNT]);
void matching_deinit(struct matching *matching);
DEFINE_AUTO_DEINIT(matching)
