/* What else than their costs differs between two runs: settings, machine and binaries. */
#pragma once

#include "core/query/pairing.h"

/* A comparison's "differences". */
json_t *differences_to_json(const struct pairing *pairing);
