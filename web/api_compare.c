#include "web/api_compare.h"

#include "core/query/compare/compare.h"
#include "web/api_runs.h"
#include "web/handlers.h"

/* The catalog's work count may be newer than the run file's. */
static struct error *read_work(const struct request *request, const struct run *run, enum side side,
			       struct compared_runs *runs)
{
	AUTO_FREE char *name = text_format("%s_work", side_names[side]);
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task_without_runs(request->server->catalog, run->task_id, &task));
	runs->names[side] = text_format("%s (run %lld)", task.name, (long long)run->id);
	runs->ids[side] = run->id;
	runs->work_units[side] = text_copy(run_work_unit(run, &task));
	runs->pairing.work_units[side] = runs->work_units[side];
	runs->pairing.work[side] = run->remarks.work_count;
	return work_count_parse(request_parameter(request, name), name, &runs->pairing.work[side]);
}

static struct error *lease_side(const struct request *request, enum side side,
				struct profile_lease *lease, struct compared_runs *runs)
{
	const char *name = side_names[side];
	AUTO(run) struct run run = {0};
	int64_t id = 0;

	TRY(request_required_number(request, name, INT64_MAX, &id));
	TRY(error_with_field(catalog_get_run(request->server->catalog, id, &run), name));
	TRY(read_work(request, &run, side, runs));
	return error_with_field(lease_profile(request, &run, lease), name);
}

struct error *compared_runs_init(struct compared_runs *runs, const struct request *request)
{
	runs->pairing.selection = read_selection(request);
	runs->pairing.scale = request_parameter(request, "scale");
	TRY(lease_side(request, BASELINE, &runs->baseline, runs));
	return lease_side(request, CANDIDATE, &runs->candidate, runs);
}

void compared_runs_deinit(struct compared_runs *runs)
{
	profile_lease_deinit(&runs->baseline);
	profile_lease_deinit(&runs->candidate);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		free(runs->work_units[side]);
		free(runs->names[side]);
	}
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

	return last_comparison_query(&request->server->last_comparison, &runs.baseline,
				     &runs.candidate, &query, out);
}
