#include "web/api_compare.h"

#include "core/query/compare.h"
#include "web/api_runs.h"
#include "web/handlers.h"

static struct error *lease_side(const struct request *request, enum side side,
				struct profile_lease *lease, double *work)
{
	const char *name = side_names[side];
	AUTO_FREE char *work_name = text_format("%s_work", name);
	AUTO(run) struct run run = {0};
	int64_t id = 0;

	TRY(request_required_number(request, name, INT64_MAX, &id));
	TRY(error_with_field(catalog_get_run(request->server->catalog, id, &run), name));
	TRY(work_count_parse(request_parameter(request, work_name), work_name, work));
	return error_with_field(lease_profile(request, &run, lease), name);
}

struct error *compared_runs_init(struct compared_runs *runs, const struct request *request)
{
	runs->pairing.selection = read_selection(request);
	runs->pairing.scale = request_parameter(request, "scale");
	TRY(lease_side(request, BASELINE, &runs->baseline, &runs->pairing.work[BASELINE]));
	return lease_side(request, CANDIDATE, &runs->candidate, &runs->pairing.work[CANDIDATE]);
}

void compared_runs_deinit(struct compared_runs *runs)
{
	profile_lease_deinit(&runs->baseline);
	profile_lease_deinit(&runs->candidate);
}

struct error *api_compare(struct request *request, json_t **out)
{
	AUTO(compared_runs) struct compared_runs runs = {0};
	int64_t limit = 0;
	int64_t id = -1;

	TRY(request_number(request, "limit", INT64_MAX, &limit));
	TRY(request_number(request, "id", UINT32_MAX, &id));
	TRY(compared_runs_init(&runs, request));

	const struct compare_request query = {
		.pairing = runs.pairing,
		.search = request_parameter(request, "search"),
		.only = request_parameter(request, "only"),
		.sort = request_parameter(request, "sort"),
		.limit = (size_t)limit,
		.has_id = id >= 0,
		.id = (uint32_t)id,
	};

	return query_compare(runs.baseline.profile, runs.candidate.profile, &query, out);
}
