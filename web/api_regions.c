/* A run's marked regions. */
#include "core/query/regions/regions.h"
#include "web/api_runs.h"
#include "web/handlers.h"

struct error *api_run_regions(struct request *request, json_t **out)
{
	struct regions_request query = {.selection = read_selection(request),
					.brief = request_parameter(request, "brief")};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "limit", &query.limit));
	TRY(lease_profile(request, request->run, &lease));
	return query_regions(lease.profile, &query, out);
}
