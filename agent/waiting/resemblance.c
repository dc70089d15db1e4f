#include "agent/waiting/resemblance.h"

#include <limits.h>
#include <sys/param.h>

/* All in steps of the scale. */
enum {
	STEP_BITS = 2,
	FOURFOLD = 2 << STEP_BITS,
	/* A wait for a CPU can make a wait much longer, and no look sees that part. */
	MOST_DELAYED = 4 << STEP_BITS,
	WORK_WEIGHT = 2,
	UNSEEN_NEIGHBOUR = 4,
	OTHER_NEIGHBOUR = 16,
};

int resemblance_scale(int64_t duration_ns)
{
	uint64_t value = (uint64_t)MAX(duration_ns, 1 << STEP_BITS);
	int doublings = 63 - __builtin_clzll(value) - STEP_BITS;

	return (doublings << STEP_BITS) + (int)(value >> doublings);
}

static int gap(int left, int right)
{
	return MIN(abs(left - right), FOURFOLD);
}

static int neighbour_distance(const struct wait_outline *left, const struct wait_outline *right)
{
	int distance = gap(left->length, right->length) / 2 + gap(left->work, right->work);

	if (left->seen_as.stack == NO_INDEX || right->seen_as.stack == NO_INDEX)
		return distance + UNSEEN_NEIGHBOUR;
	return distance + (left->seen_as.stack == right->seen_as.stack ? 0 : OTHER_NEIGHBOUR);
}

static int distance_between(const struct wait_traits *left, const struct wait_traits *right)
{
	int64_t apart = llabs((int64_t)(left->ordinal - right->ordinal));

	return abs(left->own.length - right->own.length) +
	       WORK_WEIGHT * gap(left->own.work, right->own.work) +
	       neighbour_distance(&left->before, &right->before) +
	       neighbour_distance(&left->after, &right->after) + resemblance_scale(apart) / 2;
}

const struct wait_traits *resemblance_find(const struct wait_traits *wanted,
					   const struct wait_traits *seen, size_t count)
{
	const struct wait_traits *best = NULL;
	int best_distance = INT_MAX;

	for (size_t i = 0; i < count; i++) {
		int excess = wanted->own.length - seen[i].own.length;

		if (abs(excess) > MOST_DELAYED)
			continue;

		int distance = distance_between(wanted, &seen[i]);

		if (distance < best_distance) {
			best = &seen[i];
			best_distance = distance;
		}
	}
	return best;
}
