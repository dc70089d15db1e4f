/* Which waits are idle: for work or for others, while the real work is elsewhere. */
#pragma once

#include "core/profile/wait_index.h"

/*
 * A flag for each sample, which the caller frees. Reads only the index's metric and labels.
 * docs/waits.md states the rules.
 */
bool *idle_waits_judge(const struct profile *profile, const struct wait_index *index);
