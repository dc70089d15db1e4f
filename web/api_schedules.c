/* Schedules: listing, adding, changing, pausing and removing them. */
#include "web/api_schedules.h"
#include "core/profile/task_options.h"

#include "tasks/log.h"
#include "web/guard.h"
#include "web/handlers.h"
#include "web/task_json.h"

enum {
	DEFAULT_PAGE_SIZE = 100,
	MAX_PAGE_SIZE = 1000
};

struct error *schedule_from_task_fields(json_t *fields, struct schedule *out)
{
	AUTO_JSON json_t *value = json_incref(json_object_get(fields, "schedule"));

	json_object_del(fields, "schedule");
	return !value || json_is_null(value) ? NULL : schedule_plan(value, out);
}

/* As the caller may see it. The run is read afresh, since a list has only its outline. */
static json_t *error_of_run(const struct request *request, const struct task *task, int64_t run_id)
{
	AUTO(run) struct run run = {0};
	AUTO(error) struct error *absence = catalog_get_run(request->server->catalog, run_id, &run);
	AUTO_JSON json_t *whole = absence ? NULL : run_to_json(request, task, &run);

	return whole ? json_incref(json_object_get(whole, "error")) : json_null();
}

static bool is_of_turn(const struct run *run, const struct turn *turn)
{
	return run->round == turn->round && run->due_at == turn->due_at;
}

static json_t *turn_to_json(const struct request *request, const struct task *task,
			    const struct turn *turn)
{
	if (!turn->at)
		return json_null();

	const char *outcome = turn->reason ? "partly-skipped" : "started";
	json_t *json = json_object();
	json_t *runs = json_array();
	int64_t failed_id = 0;

	VECTOR_EACH(run, &task->runs) {
		if (!is_of_turn(run, turn))
			continue;
		json_array_append_new(runs, run_to_outline(request, run));
		if (!failed_id && run->status.state == RUN_FAILED)
			failed_id = run->id;
	}
	json_object_set_new(json, "error",
			    failed_id ? error_of_run(request, task, failed_id) : json_null());
	json_set_integer(json, "due_at", turn->due_at);
	json_set_integer(json, "at", turn->at);
	json_set_text(json, "outcome", turn->round ? outcome : "skipped");
	json_set_text(json, "reason", turn->reason);
	json_object_set_new(json, "runs", runs);
	return json;
}

static const char *state_of(const struct schedule *schedule, bool is_refused)
{
	if (schedule->is_paused)
		return "paused";
	if (!schedule->next_at)
		return "over";
	return is_refused ? "blocked" : "active";
}

static json_t *schedule_to_json(const struct request *request, const struct task *task,
				const struct schedule *schedule)
{
	AUTO(error) struct error *refusal =
		schedule->next_at ? timekeeper_check_owner(request->server->timekeeper, task)
				  : NULL;
	json_t *json = timing_to_json(&schedule->timing);

	json_set_integer(json, "task", task->id);
	json_set_text(json, "name", task->name);
	json_set_text(json, "analysis", task_option_choice_name("analysis", task->spec.analysis));
	json_set_text(json, "project", task->project_name);
	json_set_text(json, "owner", task->owner_name);
	json_set_bool(json, "can_manage", user_can_manage(&request->user, task));
	json_set_text(json, "state", state_of(schedule, refusal));
	json_object_set_new(json, "refusal", refusal ? error_to_json(refusal) : json_null());
	json_object_set_new(json, "next_at",
			    schedule->next_at ? json_integer(schedule->next_at) : json_null());
	json_object_set_new(json, "last_turn", turn_to_json(request, task, &schedule->last));
	return json;
}

static bool lacks_runs_of(const struct task *task, const struct turn *turn)
{
	VECTOR_EACH(run, &task->runs) {
		if (is_of_turn(run, turn))
			return false;
	}
	return turn->round != 0;
}

json_t *task_schedule_to_json(const struct request *request, const struct task *task)
{
	struct catalog *catalog = request->server->catalog;
	AUTO(schedule) struct schedule schedule = {0};
	AUTO(task) struct task fresh = {0};

	if (task->has_schedule)
		log_and_destroy(catalog_get_schedule(catalog, task->id, &schedule));
	if (!schedule.task_id)
		return json_null();
	/* The turn may have come since the task was read. */
	if (lacks_runs_of(task, &schedule.last)) {
		AUTO(error) struct error *absence = catalog_get_task(catalog, task->id, &fresh);

		task = absence ? task : &fresh;
	}
	return schedule_to_json(request, task, &schedule);
}

static struct error *describe_schedule(const struct request *request, int64_t task_id, json_t **out)
{
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task(request->server->catalog, task_id, &task));
	*out = task_schedule_to_json(request, &task);
	if (json_is_null(*out))
		return error_create(ERROR_NOT_FOUND, NULL, "The schedule was removed");
	return NULL;
}

struct error *api_list_schedules(struct request *request, json_t **out)
{
	AUTO_VECTOR struct id_list ids = {0};
	AUTO_JSON json_t *schedules = json_array();
	int64_t limit = DEFAULT_PAGE_SIZE;
	int64_t offset = 0;

	TRY(request_number(request, "offset", INT64_MAX, &offset));
	TRY(request_number(request, "limit", MAX_PAGE_SIZE, &limit));
	TRY(catalog_list_schedules(request->server->catalog, &ids));
	for (int64_t i = offset; i < (int64_t)ids.count && i - offset < limit; i++) {
		json_t *schedule = NULL;
		AUTO(error) struct error *error =
			describe_schedule(request, ids.items[i], &schedule);

		if (!error)
			json_array_append_new(schedules, schedule);
		else if (error->kind != ERROR_NOT_FOUND)
			return TAKE(error);
	}

	AUTO_FREE char *zone = time_zone_system_name();

	*out = json_pack("{s:O, s:I, s:s}", "schedules", schedules, "total", (json_int_t)ids.count,
			 "time_zone", zone);
	return NULL;
}

void audit_timing(struct request *request, const struct timing *timing)
{
	AUTO_FREE char *words = timing_describe(timing);

	request_set_subject(request, "%s, %s", request->subject, words);
}

static struct error *answer_with_timing(struct request *request, json_t **out)
{
	AUTO(schedule) struct schedule schedule = {0};

	TRY(catalog_get_schedule(request->server->catalog, request->task.id, &schedule));
	audit_timing(request, &schedule.timing);
	return describe_schedule(request, request->task.id, out);
}

struct error *api_add_schedule(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;

	TRY(request_json(request, &body));
	TRY(timekeeper_add(request->server->timekeeper, &request->task, body));
	return answer_with_timing(request, out);
}

struct error *api_change_schedule(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;

	TRY(request_json(request, &body));
	TRY(timekeeper_change(request->server->timekeeper, &request->task, body));
	return answer_with_timing(request, out);
}

struct error *api_pause_schedule(struct request *request, json_t **out)
{
	TRY(timekeeper_set_paused(request->server->timekeeper, &request->task, true));
	return describe_schedule(request, request->task.id, out);
}

struct error *api_resume_schedule(struct request *request, json_t **out)
{
	TRY(timekeeper_set_paused(request->server->timekeeper, &request->task, false));
	return describe_schedule(request, request->task.id, out);
}

struct error *api_remove_schedule(struct request *request, json_t **out)
{
	(void)out;
	return timekeeper_remove(request->server->timekeeper, &request->task);
}
