/* Finding runs across tasks, by series and labels. */
#include "store/catalog_uploads.h"
#include "web/api_runs.h"
#include "web/handlers.h"
#include "web/node_choice.h"
#include "web/task_json.h"

enum {
	DEFAULT_PAGE_SIZE = 100,
	MAX_PAGE_SIZE = 1000
};

static struct error *read_filter(const struct request *request, struct run_filter *filter)
{
	TRY(read_labels(request, &filter->labels));
	TRY(read_state(request, &filter->state));
	TRY(request_node(request, &filter->node_id));
	TRY(request_number(request, "task", INT64_MAX, &filter->task_id));
	TRY(request_number(request, "offset", INT64_MAX, &filter->offset));
	return request_number(request, "limit", MAX_PAGE_SIZE, &filter->limit);
}

static struct error *append_runs(const struct request *request, struct run_list *found,
				 json_t *array)
{
	AUTO(task) struct task task = {0};

	VECTOR_EACH(run, &found->runs) {
		AUTO(error) struct error *error = NULL;

		if (run->task_id != task.id) {
			task_deinit(&task);
			error = catalog_get_task_without_runs(request->server->catalog,
							      run->task_id, &task);
		}
		/* Its task may have been deleted meanwhile. */
		if (error && error->kind != ERROR_NOT_FOUND)
			return TAKE(error);
		if (!error)
			json_array_append_new(array, run_to_json(request, &task, run));
	}
	return NULL;
}

struct error *api_find_runs(struct request *request, json_t **out)
{
	AUTO_FREE char *series = text_as_seen(request_parameter(request, "series"));
	AUTO(run_filter) struct run_filter filter = {.series = series, .limit = DEFAULT_PAGE_SIZE};
	AUTO(run_list) struct run_list found = {0};
	AUTO_JSON json_t *runs = json_array();
	int64_t total = 0;

	TRY(read_filter(request, &filter));
	TRY(catalog_find_runs(request->server->catalog, &filter, &found, &total));
	TRY(append_runs(request, &found, runs));
	*out = json_pack("{s:O, s:I}", "runs", runs, "total", (json_int_t)total);
	return NULL;
}
