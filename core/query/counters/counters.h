/* A run's metrics and events, as the JSON of docs/metrics.md. The rules of query.h hold here too.
 */
#pragma once

#include "core/query/query.h"

struct counters_request {
	const char *execution; /* from 1; by default the sum of all */
	const char *region;
	size_t buckets;	  /* the most points in time to give */
	size_t limit;	  /* of threads */
	bool is_timeless; /* leaves "over_time" null */
};

struct error *query_counters(const struct profile *profile, const struct counters_request *request,
			     json_t **out);

/* Refuses what a counted run cannot answer, as only samples could. Any other run passes. */
struct error *counters_check_report(const struct profile *profile,
				    const struct report_request *request);

/* Sets a report's "counted", if events were counted or simulated in what it selects. */
void counters_add_to_report(const struct profile *profile, const struct report_request *request,
			    json_t *report);
