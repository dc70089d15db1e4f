/* A figure across the runs of a task. */
#include "core/query/trend.h"
#include "store/catalog_uploads.h"
#include "tasks/run_figures.h"
#include "web/api_runs.h"
#include "web/handlers.h"
#include "web/label_choices.h"
#include "web/node_choice.h"
#include "web/task_json.h"

enum {
	DEFAULT_POINTS = 200,
	MAX_POINTS = 10000,
	/* Figures are stored as a run ends. One request makes up for only a few that were not. */
	LOADS_PER_REQUEST = 3
};

struct gathering {
	VECTOR(struct trend_run) runs;
	json_t *digests; /* owns those of `runs` */
	int64_t loads;
	int64_t pending;
};

static void gathering_deinit(struct gathering *gathering)
{
	vector_deinit(&gathering->runs);
	json_decref(gathering->digests);
}
DEFINE_AUTO_DEINIT(gathering)

static const char *obstacle_of(const struct run_status *status)
{
	if (status->state == RUN_QUEUED || status->state == RUN_RUNNING)
		return "It has not ended yet";
	if (status->state == RUN_FAILED)
		return "The recording failed";
	return status->has_data ? NULL : "Nothing was recorded";
}

static struct error *find_digest(const struct server *server, int64_t run_id,
				 struct gathering *gathering, struct trend_run *out)
{
	json_t *digest = NULL;

	TRY(catalog_get_run_figures(server->catalog, run_id, &digest));
	if (!digest && gathering->loads++ < LOADS_PER_REQUEST) {
		TRY(run_figures_store(server->catalog, server->cache, run_id));
		TRY(catalog_get_run_figures(server->catalog, run_id, &digest));
	}
	if (digest) {
		json_array_append_new(gathering->digests, digest);
		out->digest = digest;
	} else {
		out->obstacle = "Its figures are being worked out";
		gathering->pending++;
	}
	return NULL;
}

static struct error *gather(const struct request *request, struct run *run,
			    struct gathering *gathering)
{
	scheduler_refresh_run(request->server->scheduler, run);

	struct trend_run found = {
		.obstacle = obstacle_of(&run->status),
		.work_count = run_work_count(run, &request->task),
		.work_is_own = run->remarks.work_count > 0,
	};

	if (!found.obstacle)
		TRY(find_digest(request->server, run->id, gathering, &found));
	VECTOR_PUSH(&gathering->runs, found);
	return NULL;
}

/* Oldest first. */
static struct error *choose_runs(const struct request *request, struct run_list *out,
				 int64_t *total)
{
	AUTO(run_filter) struct run_filter filter = {.task_id = request->task.id,
						     .limit = DEFAULT_POINTS};
	AUTO(run_list) struct run_list newest_first = {0};

	TRY(request_number(request, "limit", MAX_POINTS, &filter.limit));
	TRY(request_number(request, "offset", INT64_MAX, &filter.offset));
	TRY(read_labels(request, &filter.labels));
	TRY(request_node(request, &filter.node_id));
	TRY(catalog_find_runs(request->server->catalog, &filter, &newest_first, total));
	for (; newest_first.runs.count; newest_first.runs.count--)
		VECTOR_PUSH(&out->runs, VECTOR_LAST(&newest_first.runs));
	return NULL;
}

struct error *api_task_trend(struct request *request, json_t **out)
{
	const struct trend_request query = {request_parameter(request, "metric"),
					    request_parameter(request, "scale")};
	AUTO(gathering) struct gathering gathering = {.digests = json_array()};
	AUTO(run_list) struct run_list chosen = {0};
	AUTO(text_list) struct text_list labels = {0};
	int64_t total = 0;

	TRY(choose_runs(request, &chosen, &total));
	TRY(catalog_list_labels(request->server->catalog, request->task.id, &labels));
	VECTOR_EACH(run, &chosen.runs)
		TRY(gather(request, run, &gathering));
	TRY(query_trend(gathering.runs.items, gathering.runs.count, &query, out));
	for (size_t i = 0; i < chosen.runs.count; i++)
		json_object_set_new(json_array_get(json_object_get(*out, "points"), i), "run",
				    run_to_json(request, &request->task, &chosen.runs.items[i]));
	json_object_set_new(*out, "labels", label_choices_to_json(&labels));
	json_set_integer(*out, "total", total);
	json_set_integer(*out, "pending", gathering.pending);
	return NULL;
}
