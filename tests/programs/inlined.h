#pragma once

#include "burn.h"

static inline __attribute__((always_inline)) void inlined_leaf(void)
{
	BURN_MS(120); /* the hot line */
}
