/*
 * A standstill is a time in which every thread of the program waits for work or for others. What
 * ends one comes from outside, such as a reply or a timer, so the program was waiting for that.
 */
#pragma once

#include "core/profile/wait_roles.h"

/*
 * For each stack, whether its expectant waits are what the program was waiting for: most of their
 * time is a standstill, counted once however many threads share it, and they are what ends it.
 * The caller frees the flags.
 */
bool *standstills_find_causes(const struct wait_roles *roles);
