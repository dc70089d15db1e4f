/* The two runs of a comparison. */
#pragma once

#include <stddef.h>

enum side {
	BASELINE,
	CANDIDATE,
	SIDE_COUNT
};

static inline enum side other_side(enum side side)
{
	return side == BASELINE ? CANDIDATE : BASELINE;
}

/*
 * Calls `job` for each side, and returns when both are done. If `samples`, the size of the work,
 * makes a thread worth its cost, they run at once: a job may write only what is its own side's.
 */
void sides_run(void (*job)(void *context, enum side side), void *context, size_t samples);
