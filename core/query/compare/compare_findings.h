/* What became of each kind of finding, from one run to the other. */
#pragma once

#include "core/query/weighing.h"

/* [{"kind", "title", "state", "text"}]. Empty unless both are memory analyses. */
json_t *compare_findings_to_json(const struct weighing *baseline, const struct weighing *candidate);
