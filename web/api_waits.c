/* What a run waited for. */
#include "core/query/query.h"
#include "web/api_runs.h"
#include "web/handlers.h"

struct error *api_run_waits(struct request *request, json_t **out)
{
	struct waits_request query = {.selection = read_selection(request)};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "limit", &query.limit));
	TRY(lease_profile(request, request->run, &lease));
	return query_waits(lease.profile, &query, out);
}
