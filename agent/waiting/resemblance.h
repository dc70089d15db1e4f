/*
 * Finds, for a wait that was not seen, the seen wait of its thread that is most like it.
 *
 * Whether a look happens to fall into a wait depends on little but how long that is. So among waits
 * of about one length, those that were seen are a fair sample, and lending their stacks to the rest
 * favours none. What came just before and after tells apart the steps of a loop.
 */
#pragma once

#include "core/base/map.h"

/* Where a thread waits and why. `stack` is NO_INDEX if that is not known. */
struct wait_identity {
	uint32_t stack;
	uint32_t clue;
};

#define NO_IDENTITY ((struct wait_identity){NO_INDEX, NO_INDEX})

struct wait_outline {
	struct wait_identity seen_as;
	int length; /* see resemblance_scale() */
	int work;   /* on the same scale: how long the thread ran since the wait before */
};

struct wait_traits {
	uint64_t ordinal; /* among its thread's waits */
	struct wait_outline before;
	struct wait_outline own;
	struct wait_outline after;
};

/* A logarithm, with four steps to a doubling. */
int resemblance_scale(int64_t duration_ns);

/* Returns NULL if none is of a comparable length. */
const struct wait_traits *resemblance_find(const struct wait_traits *wanted,
					   const struct wait_traits *seen, size_t count);
