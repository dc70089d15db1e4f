#include "core/base/memory.h"
#include "core/profile/node_protocol.h"
#include "store/data_folder.h"
#include "tasks/log.h"
#include "tasks/run_figures.h"
#include "tasks/scheduler_private.h"

enum {
	SAVE_INTERVAL_S = 5,
	RETRY_INTERVAL_S = 5,
	DRAIN_TIMEOUT_S = 30,
	/* Loading a larger run would hold up the node's reports. A trend does it when it must. */
	FIGURES_SAMPLE_LIMIT = 2000000
};

struct live_run *scheduler_find_live(struct scheduler *scheduler, int64_t run_id)
{
	VECTOR_EACH(live, &scheduler->live_runs) {
		if ((*live)->run.id == run_id)
			return *live;
	}
	return NULL;
}

void scheduler_stop_live(struct scheduler *scheduler, struct live_run *live)
{
	if (live->was_told_to_stop || live_run_has_ended(live))
		return;

	json_t *order = message_header(NODE_STOP);

	live->was_told_to_stop = true;
	json_set_integer(order, "run", live->run.id);
	node_link_send(scheduler->link, order);
}

struct error *scheduler_compose(const struct scheduler *scheduler, const char *type,
				const struct user *user, const struct task_spec *spec, json_t **out)
{
	const struct launch_policy *policy = scheduler->settings.policy;

	TRY(launch_policy_check(policy, user));
	if (spec)
		TRY(launch_policy_check_target(user, spec));
	*out = message_header(type);
	json_object_set_new(*out, "access", launch_policy_access(user));
	json_set_text(json_object_get(*out, "access"), "user", user->name);
	json_set_text(*out, "account", launch_policy_account(policy, user));
	if (spec)
		json_object_set_new(*out, "task", task_spec_to_json(spec, SPEC_WHOLE));
	return NULL;
}

/* The user's rights are read afresh: they may have changed while the run was queued. */
static struct error *prepare_start(struct scheduler *scheduler, struct live_run *live,
				   json_t **order)
{
	const struct scheduler_settings *settings = &scheduler->settings;
	AUTO_FREE char *path = data_folder_run_path(settings->data_folder, live->run.id);
	AUTO(user) struct user user = {0};
	AUTO(task) struct task task = {0};

	TRY(catalog_get_user(settings->catalog, live->run.user_id, &user));
	TRY(catalog_get_task(settings->catalog, live->run.task_id, &task));
	TRY(run_writer_create(path, RUN_SURVIVES_POWER_LOSS, &live->writer));
	TRY(scheduler_compose(scheduler, NODE_START, &user, &task.spec, order));
	json_set_integer(*order, "run", live->run.id);
	return NULL;
}

/* A run that cannot start fails. An error means that it is still queued. */
static struct error *start_run(struct scheduler *scheduler, struct run *queued)
{
	AUTO(live_run) struct live_run *live = live_run_create(queued);
	AUTO_JSON json_t *order = NULL;
	AUTO(error) struct error *refusal = prepare_start(scheduler, live, &order);

	if (refusal)
		live_run_abandon(live, refusal);
	TRY(catalog_update_run(scheduler->settings.catalog, &live->run, NULL));
	if (refusal)
		return NULL;
	node_link_send(scheduler->link, TAKE(order));
	VECTOR_PUSH(&scheduler->live_runs, TAKE(live));
	return NULL;
}

static struct error *start_queued_runs(struct scheduler *scheduler)
{
	const struct scheduler_settings *settings = &scheduler->settings;

	while ((int64_t)scheduler->live_runs.count < settings->max_running &&
	       !scheduler->is_draining && node_link_is_connected(scheduler->link)) {
		AUTO(run) struct run queued = {0};

		TRY(catalog_next_queued_run(settings->catalog, settings->node_id, &queued));
		if (!queued.id)
			break;
		TRY(start_run(scheduler, &queued));
	}
	return NULL;
}

static struct error *record_ended_runs(struct scheduler *scheduler)
{
	for (size_t i = scheduler->live_runs.count; i-- > 0;) {
		struct live_run *live = scheduler->live_runs.items[i];

		if (!live_run_has_ended(live))
			continue;
		TRY(catalog_update_run(scheduler->settings.catalog, &live->run, &live->output));
		live_run_destroy(live);
		scheduler->live_runs.items[i] = VECTOR_LAST(&scheduler->live_runs);
		scheduler->live_runs.count--;
	}
	return NULL;
}

void scheduler_advance(struct scheduler *scheduler)
{
	bool was_connected = node_link_is_connected(scheduler->link);
	struct error *error = record_ended_runs(scheduler);

	if (!error)
		error = start_queued_runs(scheduler);
	/* While the catalog cannot be written, as on a full disk, ended runs wait in memory. */
	if (error)
		scheduler->next_retry_ns = clock_monotonic_ns() + RETRY_INTERVAL_S * NS_PER_S;
	else if (was_connected)
		scheduler->next_retry_ns = 0;
	else
		scheduler->next_retry_ns = clock_monotonic_ns();
	log_and_destroy(error);
	pthread_cond_broadcast(&scheduler->run_ended);
}

static void save_if_due(struct scheduler *scheduler, struct live_run *live)
{
	if (!live->has_unsaved_changes || clock_monotonic_ns() < live->next_save_ns)
		return;
	live->has_unsaved_changes = false;
	live->next_save_ns = clock_monotonic_ns() + SAVE_INTERVAL_S * NS_PER_S;
	log_and_destroy(catalog_update_run(scheduler->settings.catalog, &live->run, &live->output));
}

/* With the lock held, which it lets go of while it writes. */
static void store_batch(struct scheduler *scheduler, struct live_run *live,
			const struct buffer *batch)
{
	if (live->run.status.error)
		return;
	pthread_mutex_unlock(&scheduler->lock);

	AUTO(error) struct error *error = run_writer_append(live->writer, batch);

	profile_cache_forget(scheduler->settings.cache, live->run.id);
	pthread_mutex_lock(&scheduler->lock);
	if (error) {
		log_error(error);
		live_run_set_failure(live, error);
		scheduler_stop_live(scheduler, live);
	} else if (!live->run.status.has_data) {
		live->run.status.has_data = true;
		live->has_unsaved_changes = true;
		live->next_save_ns = 0;
		save_if_due(scheduler, live);
	}
}

/* With the lock held, which it lets go of while it reads the run. */
static void store_figures(struct scheduler *scheduler, const struct live_run *live,
			  const json_t *finished)
{
	const struct scheduler_settings *settings = &scheduler->settings;

	if (!live->run.status.has_data ||
	    json_get_integer(finished, "samples") > FIGURES_SAMPLE_LIMIT)
		return;
	pthread_mutex_unlock(&scheduler->lock);
	log_and_destroy(run_figures_store(settings->catalog, settings->cache, live->run.id));
	/* Nobody may ever open it, so it is not worth the memory. */
	profile_cache_forget(settings->cache, live->run.id);
	pthread_mutex_lock(&scheduler->lock);
}

static void on_report(void *context, struct message *report)
{
	struct scheduler *scheduler = context;
	LOCK_SCOPE(&scheduler->lock);
	struct live_run *live =
		scheduler_find_live(scheduler, json_get_integer(report->header, "run"));

	if (!live || live_run_has_ended(live))
		return;
	if (message_is(report, NODE_FINISHED))
		store_figures(scheduler, live, report->header);
	if (message_is(report, NODE_BATCH))
		store_batch(scheduler, live, &report->payload);
	else
		live_run_apply(live, report);
	if (live_run_has_ended(live))
		scheduler_advance(scheduler);
}

static void on_lost(void *context, const struct error *reason)
{
	struct scheduler *scheduler = context;
	LOCK_SCOPE(&scheduler->lock);

	VECTOR_EACH(live, &scheduler->live_runs) {
		if (!live_run_has_ended(*live))
			live_run_abandon(*live, reason);
	}
	scheduler_advance(scheduler);
}

static void on_tick(void *context)
{
	struct scheduler *scheduler = context;
	LOCK_SCOPE(&scheduler->lock);

	VECTOR_EACH(live, &scheduler->live_runs)
		save_if_due(scheduler, *live);
	if (scheduler->next_retry_ns && clock_monotonic_ns() >= scheduler->next_retry_ns)
		scheduler_advance(scheduler);
}

static void release(struct scheduler *scheduler)
{
	VECTOR_EACH(live, &scheduler->live_runs)
		live_run_destroy(*live);
	vector_deinit(&scheduler->live_runs);
	pthread_cond_destroy(&scheduler->run_ended);
	pthread_mutex_destroy(&scheduler->lock);
	free(scheduler);
}

struct error *scheduler_create(const struct scheduler_settings *settings, struct scheduler **out)
{
	AUTO(error) struct error *interruption = error_create(
		ERROR_FAILED, "What was recorded until then is kept. Run the task again for more.",
		"The run was interrupted: the server went down while it was running");

	TRY(catalog_fail_runs(settings->catalog, settings->node_id, RUN_RUNNING, interruption));

	struct scheduler *scheduler = NEW(struct scheduler);
	const struct node_listener listener = {scheduler, on_report, on_lost, on_tick};

	scheduler->settings = *settings;
	scheduler->next_retry_ns = clock_monotonic_ns();
	pthread_mutex_init(&scheduler->lock, NULL);
	pthread_cond_init(&scheduler->run_ended, NULL);

	struct error *error = node_link_create(&settings->transport, &listener, &scheduler->link);

	if (error)
		release(scheduler);
	else
		*out = scheduler;
	return error;
}

static bool has_running_run(const struct scheduler *scheduler)
{
	VECTOR_EACH(live, &scheduler->live_runs) {
		if (!live_run_has_ended(*live))
			return true;
	}
	return false;
}

void scheduler_drain(struct scheduler *scheduler)
{
	int64_t deadline_ns = clock_monotonic_ns() + DRAIN_TIMEOUT_S * NS_PER_S;
	LOCK_SCOPE(&scheduler->lock);

	if (scheduler->is_draining)
		return;
	scheduler->is_draining = true;
	VECTOR_EACH(live, &scheduler->live_runs)
		scheduler_stop_live(scheduler, *live);
	while (has_running_run(scheduler) &&
	       condition_wait_until(&scheduler->run_ended, &scheduler->lock, deadline_ns))
		continue;
}

void scheduler_destroy(struct scheduler *scheduler)
{
	if (!scheduler)
		return;
	scheduler_drain(scheduler);
	node_link_destroy(scheduler->link);
	release(scheduler);
}
