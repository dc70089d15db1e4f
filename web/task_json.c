#include "web/task_json.h"

#include "core/profile/run_labels.h"
#include "web/api_schedules.h"
#include "web/arrival.h"
#include "web/guard.h"

enum {
	DEFAULT_HISTORY = 100,
	MAX_HISTORY = 10000
};

static json_t *integer_if(bool is_known, int64_t value)
{
	return is_known ? json_integer(value) : json_null();
}

static json_t *quantity_if(bool is_known, double value)
{
	return is_known ? json_quantity(value) : json_null();
}

static void add_progress(json_t *json, const struct run_status *status)
{
	json_object_set_new(json, "started_at", integer_if(status->started_at, status->started_at));
	json_object_set_new(json, "finished_at",
			    integer_if(status->finished_at, status->finished_at));
	json_object_set_new(json, "elapsed_s",
			    quantity_if(status->elapsed_s >= 0, status->elapsed_s));
	json_object_set_new(json, "samples", integer_if(status->samples >= 0, status->samples));
	json_object_set_new(
		json, "finished_executions",
		integer_if(status->finished_executions >= 0, status->finished_executions));
	json_object_set_new(json, "execution_elapsed_s",
			    quantity_if(status->phase && status->state == RUN_RUNNING,
					status->execution_elapsed_s));
}

/* A complaint about the environment may quote its values. */
static json_t *run_error_to_json(const struct run_status *status, bool can_manage)
{
	if (can_manage || !text_equals(json_get_text(status->error, "field"), "environment"))
		return status->error ? json_incref(status->error) : json_null();

	AUTO(error) struct error *withheld =
		error_create(ERROR_FORBIDDEN, "The task's owner and admins can see why.",
			     "The node refused the task's environment");

	return error_to_json(error_with_field(withheld, "environment"));
}

static json_t *node_reference(int64_t id, const char *name)
{
	if (!id)
		return json_null();

	json_t *json = json_object();

	json_set_integer(json, "id", id);
	json_set_text(json, "name", name);
	return json;
}

static json_t *task_nodes(const struct task *task)
{
	json_t *nodes = json_array();

	for (size_t i = 0; i < task->nodes.count; i++)
		json_array_append_new(
			nodes, node_reference(task->nodes.items[i], task->node_names.items[i]));
	return nodes;
}

static json_t *upload_to_json(const struct run *run)
{
	if (!run_is_upload(run))
		return json_null();
	return json_pack("{s:o, s:o, s:o}", "user", json_text(run->upload.user_name), "file",
			 json_text(run->upload.file_name), "host", json_text(run->upload.host));
}

json_t *run_to_outline(const struct request *request, struct run *run)
{
	const struct run_status *status = &run->status;
	json_t *json = json_object();

	scheduler_refresh_run(request->server->scheduler, run);

	bool has_status = status->ending == ENDING_EXITED || status->ending == ENDING_SIGNALLED ||
			  status->ending == ENDING_WHILE_DONE;

	json_set_integer(json, "id", run->id);
	json_set_integer(json, "number", run->number);
	json_object_set_new(json, "node", node_reference(run->node_id, run->node_name));
	json_set_integer(json, "created_at", run->created_at);
	json_object_set_new(json, "due_at", integer_if(run->due_at, run->due_at));
	json_set_text(json, "state", run_state_names[status->state]);
	json_set_text(json, "phase", status->phase);
	json_set_bool(json, "has_data", status->has_data);
	json_set_text(json, "ending",
		      status->ending == ENDING_NONE ? NULL : ending_names[status->ending]);
	json_object_set_new(json, "status", integer_if(has_status, status->exit_status));
	return json;
}

json_t *run_to_json(const struct request *request, const struct task *task, struct run *run)
{
	const struct housekeeper *keeper = request->server->housekeeper;
	AUTO_FREE char *base_url = server_public_url(request);
	AUTO_FREE char *url = text_format("%s#/runs/%lld", base_url, (long long)run->id);
	double duration_s = run_is_upload(run) ? run->upload.duration_s : task->spec.duration_s;
	bool can_manage = user_can_manage(&request->user, task);
	json_t *json = run_to_outline(request, run);

	json_set_integer(json, "task", task->id);
	json_set_text(json, "name", task->name);
	json_set_text(json, "url", url);
	json_set_integer(json, "round", run->round);
	json_set_bool(json, "can_manage", can_manage);
	json_object_set_new(json, "duration_s", quantity_if(duration_s > 0, duration_s));
	json_set_quantity(json, "repeat",
			  run_is_upload(run) ? run->upload.repeat : task->spec.repeat);
	json_object_set_new(json, "upload", upload_to_json(run));
	json_set_text(json, "series", task->is_series ? task->name : NULL);
	json_object_set_new(json, "labels", run_labels_to_json(&run->remarks.labels));
	add_progress(json, &run->status);
	if (!run_is_upload(run) && !task_spec_takes_samples(&task->spec))
		json_object_set_new(json, "samples", json_null());
	json_object_set_new(json, "error", run_error_to_json(&run->status, can_manage));
	json_set_bool(json, "is_pinned", run->is_pinned);
	json_object_set_new(json, "size_bytes",
			    keeper ? json_integer(housekeeper_run_size(keeper, run)) : json_null());
	json_set_text(json, "note", run->remarks.note);
	json_object_set_new(json, "tags", json_text_list(&run->remarks.tags));
	json_object_set_new(json, "work",
			    work_to_json(run_work_count(run, task), run_work_unit(run, task)));
	return json;
}

static void add_runs(json_t *json, const struct request *request, struct task *task)
{
	const struct id_list *run_ids = &task->outline.run_ids;
	json_t *ids = json_array();
	json_t *round = json_array();

	for (size_t i = run_ids->count; i-- > 0;)
		json_array_append_new(ids, json_integer(run_ids->items[i]));
	VECTOR_EACH(run, &task->runs) {
		if (run->round == VECTOR_LAST(&task->runs).round)
			json_array_append_new(round, run_to_outline(request, run));
	}
	json_object_set_new(json, "latest_run",
			    run_to_json(request, task, &VECTOR_LAST(&task->runs)));
	json_set_text(json, "state", run_state_names[task_state(task)]);
	json_set_integer(json, "run_count", task->outline.run_count);
	json_object_set_new(json, "runs", ids);
	json_object_set_new(json, "latest_runs", round);
}

json_t *task_to_json(const struct request *request, struct task *task)
{
	AUTO_FREE char *target = task_spec_describe_target(&task->spec);
	bool can_manage = user_can_manage(&request->user, task);
	json_t *json = json_object();

	json_set_integer(json, "id", task->id);
	json_set_text(json, "name", task->name);
	json_set_text(json, "target", target);
	json_set_text(json, "owner", task->owner_name);
	json_set_text(json, "project", task->project_name);
	json_set_integer(json, "created_at", task->created_at);
	json_set_bool(json, "can_manage", can_manage);
	json_set_bool(json, "is_upload", task->is_upload);
	json_set_text(json, "series", task->is_series ? task->name : NULL);
	json_object_set_new(json, "nodes", task_nodes(task));
	add_runs(json, request, task);
	json_set_integer(json, "pinned_runs", task->pinned_count);
	json_object_set_new(json, "schedule", task_schedule_to_json(request, task));
	json_object_set_new(json, "tags", json_text_list(&task->outline.tags));
	json_object_set_new(
		json, "spec",
		task_spec_to_json(&task->spec, can_manage ? SPEC_WHOLE : SPEC_WITHOUT_SECRETS));
	return json;
}

struct error *describe_task(const struct request *request, int64_t id, json_t **out)
{
	struct catalog *catalog = request->server->catalog;
	AUTO(task) struct task task = {0};
	AUTO(run_list) struct run_list history = {0};
	int64_t limit = DEFAULT_HISTORY;
	int64_t run_id = 0;

	TRY(request_number(request, "history", MAX_HISTORY, &limit));
	TRY(request_number(request, "run", INT64_MAX, &run_id));
	TRY(catalog_get_task(catalog, id, &task));
	TRY(catalog_outline_task(catalog, &task));
	TRY(catalog_get_history(catalog, id, limit, run_id, &history));

	json_t *runs = json_array();

	/* The task comes first, so that one which has ended has no run that still seems to go on.
	 */
	*out = task_to_json(request, &task);
	VECTOR_EACH(run, &history.runs)
		json_array_append_new(runs, run_to_json(request, &task, run));
	json_object_set_new(*out, "history", runs);
	return NULL;
}
