#include "web/task_json.h"

#include "core/profile/run_labels.h"
#include "web/api_schedules.h"
#include "web/arrival.h"
#include "web/guard.h"

static json_t *integer_if(bool is_known, int64_t value)
{
	return is_known ? json_integer(value) : json_null();
}

static json_t *quantity_if(bool is_known, double value)
{
	return is_known ? json_quantity(value) : json_null();
}

static void add_status(json_t *json, const struct run_status *status)
{
	bool has_status = status->ending == ENDING_EXITED || status->ending == ENDING_SIGNALLED ||
			  status->ending == ENDING_WHILE_DONE;

	json_set_text(json, "state", run_state_names[status->state]);
	json_set_text(json, "phase", status->phase);
	json_object_set_new(json, "started_at", integer_if(status->started_at, status->started_at));
	json_object_set_new(json, "finished_at",
			    integer_if(status->finished_at, status->finished_at));
	json_set_bool(json, "has_data", status->has_data);
	json_object_set_new(json, "elapsed_s",
			    quantity_if(status->elapsed_s >= 0, status->elapsed_s));
	json_object_set_new(json, "samples", integer_if(status->samples >= 0, status->samples));
	json_object_set_new(
		json, "finished_executions",
		integer_if(status->finished_executions >= 0, status->finished_executions));
	json_object_set_new(json, "execution_elapsed_s",
			    quantity_if(status->phase && status->state == RUN_RUNNING,
					status->execution_elapsed_s));
	json_set_text(json, "ending",
		      status->ending == ENDING_NONE ? NULL : ending_names[status->ending]);
	json_object_set_new(json, "status", integer_if(has_status, status->exit_status));
	json_object_set(json, "error", status->error ? status->error : json_null());
}

static json_t *node_reference(int64_t id, const char *name)
{
	return id ? json_pack("{s:I, s:o}", "id", (json_int_t)id, "name", json_text(name))
		  : json_null();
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

json_t *run_to_json(const struct request *request, const struct task *task, struct run *run)
{
	const struct housekeeper *keeper = request->server->housekeeper;
	AUTO_FREE char *base_url = server_public_url(request);
	AUTO_FREE char *url = text_format("%s#/runs/%lld", base_url, (long long)run->id);
	double duration_s = run_is_upload(run) ? run->upload.duration_s : task->spec.duration_s;
	json_t *json = json_object();

	scheduler_refresh_run(request->server->scheduler, run);
	json_set_integer(json, "id", run->id);
	json_set_integer(json, "task", task->id);
	json_set_text(json, "name", task->name);
	json_set_text(json, "url", url);
	json_set_integer(json, "number", run->number);
	json_set_integer(json, "round", run->round);
	json_object_set_new(json, "node", node_reference(run->node_id, run->node_name));
	json_set_integer(json, "created_at", run->created_at);
	json_object_set_new(json, "due_at", integer_if(run->due_at, run->due_at));
	json_set_bool(json, "can_manage", user_can_manage(&request->user, task));
	json_object_set_new(json, "duration_s", quantity_if(duration_s > 0, duration_s));
	json_set_quantity(json, "repeat",
			  run_is_upload(run) ? run->upload.repeat : task->spec.repeat);
	json_object_set_new(json, "upload", upload_to_json(run));
	json_set_text(json, "series", task->is_series ? task->name : NULL);
	json_object_set_new(json, "labels", run_labels_to_json(&run->remarks.labels));
	add_status(json, &run->status);
	json_set_bool(json, "is_pinned", run->is_pinned);
	json_object_set_new(json, "size_bytes",
			    keeper ? json_integer(housekeeper_run_size(keeper, run)) : json_null());
	json_set_text(json, "note", run->remarks.note);
	json_object_set_new(json, "tags", json_text_list(&run->remarks.tags));
	json_object_set_new(json, "work",
			    work_to_json(run_work_count(run, task), run_work_unit(run, task)));
	return json;
}

static void add_runs(json_t *json, const struct request *request, struct task *task,
		     enum task_detail detail)
{
	AUTO_JSON json_t *history = json_array();
	json_t *ids = json_array();
	json_t *round = json_array();

	VECTOR_EACH(run, &task->runs) {
		bool is_in_latest_round = run->round == VECTOR_LAST(&task->runs).round;

		json_array_append_new(ids, json_integer(run->id));
		if (detail == TASK_WITH_HISTORY || is_in_latest_round)
			json_array_append_new(history, run_to_json(request, task, run));
		if (is_in_latest_round)
			json_array_append(round,
					  json_array_get(history, json_array_size(history) - 1));
	}

	json_t *latest = json_array_get(history, json_array_size(history) - 1);

	json_set_text(json, "state", run_state_names[task_state(task)]);
	json_object_set_new(json, "runs", ids);
	json_object_set(json, "latest_run", latest);
	json_object_set_new(json, "latest_runs", round);
	if (detail == TASK_WITH_HISTORY)
		json_object_set(json, "history", history);
}

/* Those of its latest runs first, each once. */
static json_t *task_tags(const struct task *task)
{
	AUTO_JSON json_t *seen = json_object();
	json_t *tags = json_array();

	for (size_t i = task->runs.count; i-- > 0;) {
		VECTOR_EACH(tag, &task->runs.items[i].remarks.tags) {
			if (json_object_get(seen, *tag) || json_array_size(tags) == TAG_LIMIT)
				continue;
			json_set_bool(seen, *tag, true);
			json_array_append_new(tags, json_text(*tag));
		}
	}
	return tags;
}

json_t *task_to_json(const struct request *request, struct task *task, enum task_detail detail)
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
	add_runs(json, request, task, detail);
	json_set_integer(json, "pinned_runs", task->pinned_count);
	json_object_set_new(json, "schedule", task_schedule_to_json(request, task));
	json_object_set_new(json, "tags", task_tags(task));
	json_object_set_new(
		json, "spec",
		task_spec_to_json(&task->spec, can_manage ? SPEC_WHOLE : SPEC_WITHOUT_SECRETS));
	return json;
}

struct error *describe_task(const struct request *request, int64_t id, json_t **out)
{
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task(request->server->catalog, id, &task));
	*out = task_to_json(request, &task, TASK_WITH_HISTORY);
	return NULL;
}
