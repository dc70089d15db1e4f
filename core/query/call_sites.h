/* Where a program asked for what a stack was doing. */
#pragma once

#include "core/profile/profile.h"

/*
 * For each stack, its innermost frame of the highest ownership; see ownership.h. The kernel's
 * frames count only in a stack without any other. The caller frees them.
 */
uint32_t *stacks_call_sites(const struct profile *profile);
