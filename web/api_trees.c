/* Call trees, and the callers and callees of a function. */
#include "core/query/compare/compare_tree.h"
#include "web/api_compare.h"
#include "web/api_runs.h"
#include "web/handlers.h"

static struct error *read_shape(const struct request *request, struct tree_shape *shape)
{
	shape->inverted = request_parameter(request, "inverted");
	shape->path = request_parameter(request, "path");
	shape->search = request_parameter(request, "search");
	shape->toward = request_parameter(request, "toward");
	TRY(read_count(request, "depth", &shape->depth));
	return read_count(request, "limit", &shape->limit);
}

struct error *api_run_tree(struct request *request, json_t **out)
{
	struct tree_request query = {.selection = read_selection(request)};
	AUTO(profile_lease) struct profile_lease lease = {0};

	TRY(read_shape(request, &query.shape));
	TRY(lease_profile(request, request->run, &lease));
	return query_tree(lease.profile, &query, out);
}

struct error *api_run_calls(struct request *request, json_t **out)
{
	struct calls_request query = {.selection = read_selection(request)};
	AUTO(profile_lease) struct profile_lease lease = {0};
	int64_t function = 0;

	TRY(request_required_number(request, "function", UINT32_MAX, &function));
	TRY(read_count(request, "limit", &query.limit));
	TRY(lease_profile(request, request->run, &lease));
	query.function = (uint32_t)function;
	return query_calls(lease.profile, &query, out);
}

struct error *api_compare_tree(struct request *request, json_t **out)
{
	AUTO(compared_runs) struct compared_runs runs = {0};
	struct compare_tree_request query = {0};

	TRY(read_shape(request, &query.shape));
	TRY(compared_runs_init(&runs, request));
	query.pairing = runs.pairing;
	return query_compare_tree(runs.baseline.profile, runs.candidate.profile, &query, out);
}
