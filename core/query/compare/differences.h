/* What else than their costs differs between two runs: settings, machine and binaries. */
#pragma once

#include "core/query/compare/pairing.h"

/* A comparison's "differences". */
json_t *differences_to_json(const struct pairing *pairing);

/* Whether they differ in nothing but their repeats, and each sampled binary is known to be one
 * build. */
bool runs_are_set_up_alike(const struct pairing *pairing);
