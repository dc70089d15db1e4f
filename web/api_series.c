/* A run's series over time. */
#include "core/query/series.h"
#include "web/api_runs.h"
#include "web/handlers.h"

struct error *api_run_series(struct request *request, json_t **out)
{
	struct series_request query = {.names = request_parameter(request, "names"),
				       .execution = request_parameter(request, "execution")};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "buckets", &query.buckets));
	TRY(lease_profile(request, request->run, &lease));
	return query_series(lease.profile, &query, out);
}
