/* Parts of a report that other queries repeat. */
#pragma once

#include "core/query/weighing.h"

/* {"name", "unit", "source"} */
json_t *scale_to_json(const struct scale *scale);

json_t *summary_to_json(const struct weighing *weighing);
