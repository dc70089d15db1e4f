/* What the values of each label weigh. */
#pragma once

#include "core/query/weighing.h"

/* [{"key", "value_count", "values": [{"value", "total"}]}], with the heaviest values of a few keys.
 */
json_t *label_totals_to_json(const struct weighing *weighing);
