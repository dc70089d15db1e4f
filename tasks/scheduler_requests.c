#include "core/profile/node_protocol.h"
#include "store/data_folder.h"
#include "tasks/log.h"
#include "tasks/scheduler_private.h"

struct error *scheduler_ask(struct scheduler *scheduler, const struct user *user, const char *type,
			    json_t **result)
{
	json_t *question = NULL;

	TRY(scheduler_compose(scheduler, type, user, NULL, &question));
	return node_link_ask(scheduler->link, question, result);
}

static struct error *check_on_node(struct scheduler *scheduler, const struct user *user,
				   const struct task_spec *spec)
{
	AUTO_JSON json_t *result = NULL;
	json_t *question = NULL;

	TRY(scheduler_compose(scheduler, NODE_CHECK, user, spec, &question));

	struct error *error = node_link_ask(scheduler->link, question, &result);

	if (!error || !error->field)
		return error;

	bool is_about_processes = task_spec_target(spec) != TARGET_LAUNCH &&
				  text_equals(error->field, task_spec_target_field(spec));

	/* A path that is missing or closed to the user is a mistake in the request. */
	if (!is_about_processes || error->kind != ERROR_FORBIDDEN)
		error->kind = ERROR_INVALID;
	return error;
}

static struct error *check_room(const struct scheduler_settings *settings)
{
	int64_t queued = 0;

	TRY(catalog_count_queued_runs(settings->catalog, settings->node_id, &queued));
	if (queued < settings->max_queued)
		return NULL;
	return error_create(ERROR_BUSY,
			    "Wait for a run to finish or stop one. `perfboard serve --max-queued` "
			    "sets the limit.",
			    "The queue is full at its limit of %lld",
			    (long long)settings->max_queued);
}

bool scheduler_is_connected(struct scheduler *scheduler)
{
	return node_link_is_connected(scheduler->link);
}

struct error *scheduler_submit(struct scheduler *scheduler, const struct user *user,
			       const struct task_spec *spec, const struct placement *placement,
			       int64_t *task_id)
{
	const struct scheduler_settings *settings = &scheduler->settings;

	TRY(check_on_node(scheduler, user, spec));

	LOCK_SCOPE(&scheduler->lock);

	TRY(check_room(settings));
	TRY(catalog_add_task(settings->catalog, spec, user,
			     &(struct placement){{&(int64_t){LOCAL_NODE_ID}, 1}, placement->due_at},
			     task_id));
	scheduler_advance(scheduler);
	return NULL;
}

struct error *scheduler_run_again(struct scheduler *scheduler, const struct user *user,
				  const struct task *task, const struct placement *placement)
{
	const struct scheduler_settings *settings = &scheduler->settings;
	AUTO(task) struct task current = {0};

	TRY(check_on_node(scheduler, user, &task->spec));

	LOCK_SCOPE(&scheduler->lock);

	TRY(catalog_get_task(settings->catalog, task->id, &current));

	enum run_state state = VECTOR_LAST(&current.runs).status.state;

	if (state == RUN_QUEUED || state == RUN_RUNNING)
		return error_create(ERROR_CONFLICT, "Wait for it to finish, or stop it.",
				    "The task is already %s", run_state_names[state]);
	TRY(check_room(settings));
	TRY(catalog_add_runs(settings->catalog, task->id,
			     &(struct placement){{&(int64_t){LOCAL_NODE_ID}, 1}, placement->due_at},
			     user->id));
	scheduler_advance(scheduler);
	return NULL;
}

struct error *scheduler_stop(struct scheduler *scheduler, int64_t task_id)
{
	LOCK_SCOPE(&scheduler->lock);
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task(scheduler->settings.catalog, task_id, &task));
	VECTOR_EACH(run, &task.runs) {
		struct live_run *live = scheduler_find_live(scheduler, run->id);

		if (live)
			scheduler_stop_live(scheduler, live);
		if (run->status.state != RUN_QUEUED)
			continue;
		run->status.state = RUN_STOPPED;
		run->status.finished_at = clock_unix_ms();
		TRY(catalog_update_run(scheduler->settings.catalog, run, NULL));
	}
	return NULL;
}

struct error *scheduler_delete(struct scheduler *scheduler, int64_t task_id)
{
	const struct scheduler_settings *settings = &scheduler->settings;
	LOCK_SCOPE(&scheduler->lock);
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task(settings->catalog, task_id, &task));
	VECTOR_EACH(run, &task.runs) {
		const struct live_run *live = scheduler_find_live(scheduler, run->id);

		if (live)
			return error_create(ERROR_CONFLICT, "Stop it first.",
					    "The task is running, so it cannot be deleted");
	}
	/* The catalog goes first, so that a crash leaves spare files rather than broken runs. */
	TRY(catalog_remove_task(settings->catalog, task_id));
	VECTOR_EACH(run, &task.runs) {
		log_and_destroy(data_folder_remove_run(settings->data_folder, run->id));
		profile_cache_forget(settings->cache, run->id);
	}
	return NULL;
}

void scheduler_refresh_run(struct scheduler *scheduler, struct run *run)
{
	if (run->status.state != RUN_RUNNING)
		return;

	LOCK_SCOPE(&scheduler->lock);
	const struct live_run *live = scheduler_find_live(scheduler, run->id);
	struct run ended = {0};

	if (live) {
		json_decref(run->status.error);
		run->status = live->run.status;
		run->status.error = json_deep_copy(live->run.status.error);
		return;
	}

	/* It has ended since it was read. If it is gone too, what was read has to do. */
	AUTO(error) struct error *error =
		catalog_get_run(scheduler->settings.catalog, run->id, &ended);

	if (error)
		return;
	run_deinit(run);
	*run = ended;
}

struct error *scheduler_get_output(struct scheduler *scheduler, int64_t run_id,
				   struct run_output *out)
{
	LOCK_SCOPE(&scheduler->lock);
	const struct live_run *live = scheduler_find_live(scheduler, run_id);

	if (!live)
		return catalog_get_run_output(scheduler->settings.catalog, run_id, out);
	buffer_append(&out->bytes, live->output.bytes.bytes, live->output.bytes.size);
	out->head_bytes = live->output.head_bytes;
	out->total_bytes = live->output.total_bytes;
	return NULL;
}
