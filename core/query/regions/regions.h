/* What a run's marked regions cost, as the JSON of docs/regions.md. The rules of query.h hold. */
#pragma once

#include "core/query/filter.h"

struct regions_request {
	struct selection selection; /* only its execution, threads and region apply */
	size_t limit;
	const char *brief; /* a switch: leaves out counters, metrics, threads and repeats */
};

struct error *query_regions(const struct profile *profile, const struct regions_request *request,
			    json_t **out);

/* These set "regions" and "region_count": in full, or briefly for the few longest. */
void regions_set_for_report(json_t *json, const struct filter *filter);
void regions_set_for_summary(json_t *json, const struct filter *filter);
