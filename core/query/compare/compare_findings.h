/* What became of each kind of finding, from one run to the other. */
#pragma once

#include "core/base/json.h"

/* [{"kind", "title", "state", "text"}], of two summaries. Runs of different analyses have none. */
json_t *compare_findings_to_json(const json_t *baseline, const json_t *candidate);
