/* Parts of a report that other queries repeat. */
#pragma once

#include "core/query/weighing.h"

/* {"name", "unit", "source"} */
json_t *scale_to_json(const struct scale *scale);

/* Sets "total" and "samples". */
void amount_set_json(json_t *json, struct amount amount);

/* Sets "metric", "region" and "idle". */
void weighing_set_metric(json_t *json, const struct weighing *weighing);

/* {"metric", "region", "idle", "total", "samples"} */
json_t *weighing_to_json(const struct weighing *weighing);

/* Every metric of the whole run, with its total. */
json_t *metrics_to_json(const struct profile *profile);

/* A summary without its "findings", "top_functions" and "timeline", which are most of the work. */
json_t *summary_head_to_json(const struct weighing *weighing);
