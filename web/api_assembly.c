/* A function's machine code. */
#include "core/query/assembly/assembly.h"
#include "web/api_runs.h"
#include "web/handlers.h"

struct error *api_run_assembly(struct request *request, json_t **out)
{
	AUTO(profile_lease) struct profile_lease lease = {0};
	int64_t function = 0;
	int64_t host = -1;
	int64_t limit = 0;

	TRY(request_required_number(request, "function", UINT32_MAX, &function));
	TRY(request_number(request, "host", UINT32_MAX, &host));
	TRY(request_number(request, "limit", ASSEMBLY_HIGHEST_LIMIT, &limit));
	TRY(lease_profile(request, request->run, &lease));

	const struct assembly_request query = {
		.selection = read_selection(request),
		.function = (uint32_t)function,
		.has_host = host >= 0,
		.host = (uint32_t)host,
		.syntax = request_parameter(request, "syntax"),
		.columns = request_parameter(request, "columns"),
		.address = request_parameter(request, "address"),
		.limit = (size_t)limit,
	};

	return query_assembly(lease.profile, &query, out);
}
