/* A run's metrics and their events. */
#include "core/query/counters/counters.h"
#include "web/api_runs.h"
#include "web/handlers.h"

struct error *api_run_counters(struct request *request, json_t **out)
{
	struct counters_request query = {.execution = request_parameter(request, "execution"),
					 .region = request_parameter(request, "region")};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "buckets", &query.buckets));
	TRY(read_count(request, "limit", &query.limit));
	TRY(lease_profile(request, request->run, &lease));
	return query_counters(lease.profile, &query, out);
}
