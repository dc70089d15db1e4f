/* The results of a system run. */
#include "core/query/system/system.h"
#include "web/api_runs.h"
#include "web/handlers.h"

enum {
	DEFAULT_ROWS = 100
};

struct error *api_run_system(struct request *request, json_t **out)
{
	struct system_request query = {0};
	AUTO(profile_lease) struct profile_lease lease = {0};

	for (enum resource resource = 0; resource < RESOURCE_COUNT; resource++) {
		if (resource_types[resource].device_prefix)
			query.devices[resource] =
				request_parameter(request, resource_types[resource].name);
	}
	TRY(lease_profile(request, request->run, &lease));
	return query_system(lease.profile, &query, out);
}

struct error *api_run_processes(struct request *request, json_t **out)
{
	struct processes_request query = {.by = request_parameter(request, "by"),
					  .pid = request_parameter(request, "pid"),
					  .search = request_parameter(request, "search"),
					  .sort = request_parameter(request, "sort")};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_count(request, "offset", &query.offset));
	TRY(read_count(request, "limit", &query.limit));
	if (!query.limit)
		query.limit = DEFAULT_ROWS;
	TRY(lease_profile(request, request->run, &lease));
	return query_processes(lease.profile, &query, out);
}
