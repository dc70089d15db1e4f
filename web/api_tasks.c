/* Creating, listing and managing tasks. */
#include <inttypes.h>

#include "core/profile/node_protocol.h"
#include "core/profile/run_labels.h"
#include "core/profile/task_options.h"
#include "web/api_projects.h"
#include "web/api_runs.h"
#include "web/api_schedules.h"
#include "web/audit.h"
#include "web/handlers.h"
#include "web/node_choice.h"
#include "web/task_json.h"
#include "web/template_use.h"

enum {
	DEFAULT_PAGE_SIZE = 100,
	MAX_PAGE_SIZE = 1000,
	EXAMPLE_LIMIT = 20
};

struct error *api_task_options(struct request *request, json_t **out)
{
	(void)request;
	*out = json_pack("{s:o}", "options", task_options_to_json());
	return NULL;
}

static struct error *read_filter(const struct request *request, struct task_filter *filter)
{
	*filter = (struct task_filter){
		.search = request_parameter(request, "search"),
		.owner = request_parameter(request, "owner"),
		.project = request_parameter(request, "project"),
		.limit = DEFAULT_PAGE_SIZE,
	};
	TRY(read_state(request, &filter->state));
	TRY(request_node(request, &filter->node_id));
	TRY(request_number(request, "offset", INT64_MAX, &filter->offset));
	return request_number(request, "limit", MAX_PAGE_SIZE, &filter->limit);
}

struct error *api_list_tasks(struct request *request, json_t **out)
{
	AUTO(task_page) struct task_page page = {0};
	struct task_filter filter;

	TRY(read_filter(request, &filter));
	TRY(catalog_list_tasks(request->server->catalog, &filter, &page));

	json_t *tasks = json_array();

	VECTOR_EACH(task, &page.tasks)
		json_array_append_new(tasks, task_to_json(request, task));
	*out = json_pack("{s:o, s:I}", "tasks", tasks, "total", (json_int_t)page.total);
	return NULL;
}

/* Labels say what was run this time, so later rounds of the task do not inherit them. */
static struct error *label_first_round(struct catalog *catalog, int64_t task_id,
				       const struct text_list *labels)
{
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task(catalog, task_id, &task));
	VECTOR_EACH(run, &task.runs) {
		const struct run labelled = {.id = run->id, .remarks.labels = *labels};

		if (run->round == 1)
			TRY(catalog_set_run_remarks(catalog, &labelled, REMARK_LABELS));
	}
	return NULL;
}

static struct error *submit(struct request *request, json_t *fields, int64_t due_at, int64_t *id)
{
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO(placement) struct placement placement = {.due_at = due_at};
	AUTO(text_list) struct text_list labels = {0};

	TRY(run_labels_add_json(&labels, json_object_get(fields, "labels")));
	json_object_del(fields, "labels");
	TRY(nodes_from_json(request->server->catalog, fields, &placement.nodes));
	TRY(task_spec_from_json(fields, &spec));
	audit_set_target(request, &spec);
	TRY(scheduler_submit(request->server->scheduler, &request->user, &spec, &placement, id));
	TRY(audit_set_launch(request, *id));
	return labels.count ? label_first_round(request->server->catalog, *id, &labels) : NULL;
}

struct error *api_create_task(struct request *request, json_t **out)
{
	struct server *server = request->server;
	AUTO_JSON json_t *body = NULL;
	AUTO_FREE char *project = NULL;
	AUTO(schedule) struct schedule schedule = {0};
	int64_t id = 0;

	TRY(request_json(request, &body));
	TRY(template_fill_in(request, body));
	TRY(project_name_from_json(request, json_object_get(body, "project"), &project));
	json_object_del(body, "project");
	TRY(schedule_from_task_fields(body, &schedule));
	TRY(submit(request, body, schedule.next_at, &id));
	schedule.task_id = id;
	if (schedule.next_at) {
		audit_timing(request, &schedule.timing);
		TRY(timekeeper_adopt(server->timekeeper, &schedule));
	}
	if (project)
		TRY(catalog_set_task_project(server->catalog, id, project, request->user.id));
	return describe_task(request, id, out);
}

struct error *api_queue_examples(struct request *request, json_t **out)
{
	AUTO_JSON json_t *examples = NULL;
	AUTO_JSON json_t *tasks = json_array();
	const char *pair = request_parameter(request, "pair");
	int64_t node_id = 0;
	size_t index;
	json_t *fields;

	if (!pair || !*pair)
		pair = "cache";
	TRY(request_node_or_default(request, &node_id));
	TRY(scheduler_ask(request->server->scheduler, &request->user, node_id, NODE_EXAMPLES,
			  &examples));
	json_array_foreach(json_object_get(examples, "tasks"), index, fields) {
		json_t *task = NULL;
		int64_t id = 0;

		if (index == EXAMPLE_LIMIT || !json_is_object(fields))
			break;
		if (!text_equals(json_get_text(fields, "pair"), pair))
			continue;
		json_object_del(fields, "pair");
		/* The node's answer must not place work on another node. */
		json_object_del(fields, "nodes");
		json_set_integer(fields, "node", node_id);
		TRY(submit(request, fields, 0, &id));
		TRY(describe_task(request, id, &task));
		json_array_append_new(tasks, task);
	}
	if (json_array_size(tasks) == 0)
		return error_with_field(
			error_create(ERROR_INVALID,
				     "Choose cache, lock, sync, transpose, branch or sharing.",
				     "The node has no such pair of examples"),
			"pair");
	*out = json_pack("{s:O}", "tasks", tasks);
	return NULL;
}

struct error *api_get_task(struct request *request, json_t **out)
{
	return describe_task(request, request->task.id, out);
}

struct error *api_stop_task(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;

	TRY(task_check_not_upload(&request->task, "stopped"));
	if (request->body.size)
		TRY(request_json(request, &body));
	/* Whoever stops a task that has yet to start does not want its schedule to start it. */
	if (task_awaits_turn(&request->task))
		TRY(timekeeper_set_paused(request->server->timekeeper, &request->task, true));
	TRY(scheduler_stop(request->server->scheduler, request->task.id,
			   json_get_bool(body, "give_up") ? STOP_AND_GIVE_UP : STOP_AND_WAIT));
	return describe_task(request, request->task.id, out);
}

struct error *api_run_task(struct request *request, json_t **out)
{
	if (task_awaits_turn(&request->task))
		TRY(timekeeper_run_early(request->server->timekeeper, &request->user,
					 &request->task));
	else
		TRY(scheduler_run_again(request->server->scheduler, &request->user, &request->task,
					&(struct placement){0}));
	TRY(audit_set_launch(request, request->task.id));
	return describe_task(request, request->task.id, out);
}

struct error *api_delete_task(struct request *request, json_t **out)
{
	(void)out;
	return scheduler_delete(request->server->scheduler, request->task.id);
}
