/* A run's shared cache lines and access patterns. */
#include "core/query/memory/memory.h"
#include "web/api_runs.h"
#include "web/handlers.h"

struct error *api_run_memory(struct request *request, json_t **out)
{
	const struct selection selection = read_selection(request);
	AUTO(profile_lease) struct profile_lease lease = {0};
	size_t limit = 0;

	TRY(read_count(request, "limit", &limit));
	TRY(lease_profile(request, request->run, &lease));
	return query_memory(lease.profile, &selection, limit, out);
}
