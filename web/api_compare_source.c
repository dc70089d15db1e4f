#include "core/query/compare/compare_source.h"
#include "web/api_compare.h"
#include "web/handlers.h"

struct error *api_compare_source(struct request *request, json_t **out)
{
	AUTO(compared_runs) struct compared_runs runs = {0};
	int64_t function = 0;
	int64_t against = -1;

	TRY(request_required_number(request, "function", UINT32_MAX, &function));
	TRY(request_number(request, "against", UINT32_MAX, &against));
	TRY(compared_runs_init(&runs, request));

	const struct compare_source_request query = {
		.pairing = runs.pairing,
		.function = (uint32_t)function,
		.has_against = against >= 0,
		.against = (uint32_t)against,
	};

	return query_compare_source(runs.baseline.profile, runs.candidate.profile, &query, out);
}
