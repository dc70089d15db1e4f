/* What users ask of the scheduler. */
#include "core/profile/node_protocol.h"
#include "store/data_folder.h"
#include "tasks/agent_link.h"
#include "tasks/log.h"
#include "tasks/node_claims.h"
#include "tasks/scheduler_private.h"

static struct error *unavailable_error(const struct node *node)
{
	const char *state = "is offline";
	const char *remedy = "Check that its agent runs and can reach the server.";

	if (node->id == LOCAL_NODE_ID) {
		state = "is turned off";
		remedy = "Choose another node.";
	} else if (!node->has_joined) {
		state = node->is_revoked ? "was revoked" : "has not joined yet";
		remedy = "Choose another node, or have an admin join it from the Nodes page.";
	}
	return error_with_field(
		error_create(ERROR_CONFLICT, remedy, "The node %s %s", node->name, state), "node");
}

static struct error *ask_node(struct scheduler *scheduler, const struct user *user,
			      const struct node *node, const char *type,
			      const struct task_spec *spec, json_t **result)
{
	struct node_queue *queue = scheduler_queue(scheduler, node->id);
	AUTO_JSON json_t *question = NULL;

	TRY(launch_policy_compose(scheduler->settings.policy, user, node, type, spec, &question));
	if (queue->link)
		return node_link_ask(queue->link, TAKE(question), result);

	LOCK_SCOPE(&queue->lock);

	if (!node->has_joined || !node_queue_is_online(queue))
		return unavailable_error(node);
	return agent_link_ask(queue, TAKE(question), result);
}

struct error *scheduler_ask(struct scheduler *scheduler, const struct user *user, int64_t node_id,
			    const char *type, json_t **result)
{
	AUTO(node) struct node node = {0};
	AUTO_JSON json_t *untrusted = NULL;

	TRY(catalog_get_node(scheduler->settings.catalog, node_id, &node));
	TRY(ask_node(scheduler, user, &node, type, NULL, &untrusted));
	*result = node_answer_read(type, untrusted);
	if (!text_equals(type, NODE_DOCTOR))
		return NULL;

	/* Whoever asks may just have changed what the machine allows. */
	struct node_queue *queue = scheduler_queue(scheduler, node_id);
	LOCK_SCOPE(&queue->lock);

	queue->is_described = false;
	return NULL;
}

static struct error *check_on_node(struct scheduler *scheduler, const struct user *user,
				   const struct node *node, const struct task_spec *spec)
{
	AUTO_JSON json_t *result = NULL;
	struct error *error = ask_node(scheduler, user, node, NODE_CHECK, spec, &result);

	if (!error || !error->field || text_equals(error->field, "node"))
		return error;

	/* A path that is missing or closed to the user is a mistake in the request; a limit is not.
	 */
	bool may_be_a_limit = text_equals(error->field, task_spec_target_field(spec)) ||
			      text_equals(error->field, "analysis") ||
			      text_equals(error->field, "while_command") ||
			      text_equals(error->field, "environment");

	if (!may_be_a_limit || error->kind != ERROR_FORBIDDEN)
		error->kind = ERROR_INVALID;
	return error;
}

struct error *scheduler_check(struct scheduler *scheduler, const struct user *user, int64_t node_id,
			      const struct task_spec *spec)
{
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(scheduler->settings.catalog, node_id, &node));
	return check_on_node(scheduler, user, &node, spec);
}

static struct error *check_on_nodes(struct scheduler *scheduler, const struct user *user,
				    const struct id_list *node_ids, const struct task_spec *spec)
{
	if (node_ids->count > 1 && spec->pids.count)
		return error_with_field(
			error_create(ERROR_INVALID, "Choose one node, or attach by name.",
				     "A process id means something on one node only"),
			"pids");
	VECTOR_EACH(id, node_ids) {
		AUTO(node) struct node node = {0};

		TRY(catalog_get_node(scheduler->settings.catalog, *id, &node));

		struct error *error = check_on_node(scheduler, user, &node, spec);

		if (error && node_ids->count > 1 && !text_equals(error->field, "node"))
			text_replace(&error->message,
				     text_format("On %s: %s", node.name, error->message));
		TRY(error);
	}
	return NULL;
}

/* With the tasks' lock held. */
static struct error *check_room(struct scheduler *scheduler, const struct id_list *node_ids)
{
	const struct scheduler_settings *settings = &scheduler->settings;

	VECTOR_EACH(id, node_ids) {
		AUTO(node) struct node node = {0};

		TRY(catalog_get_node(settings->catalog, *id, &node));
		if (!node.has_joined)
			return unavailable_error(&node);
		if (node.queued_count >= settings->max_queued)
			return error_create(
				ERROR_BUSY,
				"Wait for a run to finish or stop one. `perfboard serve "
				"--max-queued` sets the limit.",
				"The queue of %s is full at its limit of %lld", node.name,
				(long long)settings->max_queued);
	}
	return NULL;
}

void scheduler_advance_nodes(struct scheduler *scheduler, const struct id_list *node_ids)
{
	VECTOR_EACH(id, node_ids) {
		struct node_queue *queue = scheduler_queue(scheduler, *id);
		LOCK_SCOPE(&queue->lock);

		node_queue_advance(queue);
	}
}

static struct error *add_task(struct scheduler *scheduler, const struct user *user,
			      const struct task_spec *spec, const struct placement *placement,
			      int64_t *task_id)
{
	LOCK_SCOPE(&scheduler->tasks_lock);

	TRY(check_room(scheduler, &placement->nodes));
	return catalog_add_task(scheduler->settings.catalog, spec, user, placement, task_id);
}

struct error *scheduler_submit(struct scheduler *scheduler, const struct user *user,
			       const struct task_spec *spec, const struct placement *placement,
			       int64_t *task_id)
{
	struct placement chosen = *placement;
	int64_t default_id = 0;

	if (!chosen.nodes.count) {
		TRY(scheduler_default_node(scheduler, &default_id));
		chosen.nodes = (struct id_list){&default_id, 1};
	}
	TRY(check_on_nodes(scheduler, user, &chosen.nodes, spec));
	TRY(add_task(scheduler, user, spec, &chosen, task_id));
	scheduler_advance_nodes(scheduler, &chosen.nodes);
	return NULL;
}

static struct error *check_idle(const struct task *task, const struct id_list *node_ids)
{
	VECTOR_EACH(run, &task->runs) {
		if (!run_has_ended(run) && id_list_has(node_ids, run->node_id))
			return error_create(ERROR_CONFLICT, "Wait for it to finish, or stop it.",
					    "The task is already %s%s%s",
					    run_state_names[run->status.state],
					    task->nodes.count > 1 ? " on " : "",
					    task->nodes.count > 1 ? run->node_name : "");
	}
	return NULL;
}

static struct error *add_round(struct scheduler *scheduler, const struct user *user,
			       int64_t task_id, const struct placement *placement)
{
	struct catalog *catalog = scheduler->settings.catalog;
	AUTO(task) struct task current = {0};
	LOCK_SCOPE(&scheduler->tasks_lock);

	TRY(catalog_get_task(catalog, task_id, &current));
	TRY(check_idle(&current, &placement->nodes));
	TRY(check_room(scheduler, &placement->nodes));
	return catalog_add_runs(catalog, task_id, placement, user->id);
}

struct error *scheduler_queue_round(struct scheduler *scheduler, const struct user *user,
				    int64_t task_id, const struct placement *placement)
{
	TRY(add_round(scheduler, user, task_id, placement));
	scheduler_advance_nodes(scheduler, &placement->nodes);
	return NULL;
}

struct error *scheduler_run_again(struct scheduler *scheduler, const struct user *user,
				  const struct task *task, const struct placement *placement)
{
	const struct placement chosen = {placement->nodes.count ? placement->nodes : task->nodes,
					 placement->due_at};

	TRY(task_check_not_upload(task, "run again"));
	if (!task->nodes.count)
		return error_create(ERROR_CONFLICT, "Start a new task instead.",
				    "This task has no node to run on");
	TRY(check_on_nodes(scheduler, user, &chosen.nodes, &task->spec));
	return scheduler_queue_round(scheduler, user, task->id, &chosen);
}

static void stop_run(struct scheduler *scheduler, const struct run *run, enum stop_manner manner)
{
	struct node_queue *queue = scheduler_queue(scheduler, run->node_id);
	LOCK_SCOPE(&queue->lock);
	bool gives_up = manner == STOP_AND_GIVE_UP && !queue->link && !node_queue_is_online(queue);
	struct live_run *live =
		gives_up ? node_queue_await(queue, run->id) : node_queue_find(queue, run->id);

	if (!live || live_run_has_ended(live))
		return;
	node_queue_stop(queue, live);
	if (!gives_up)
		return;
	live_run_give_up(live);
	node_queue_advance(queue);
}

struct error *scheduler_stop(struct scheduler *scheduler, int64_t task_id, enum stop_manner manner)
{
	AUTO(task) struct task task = {0};

	/* In this order, so that a run which starts meanwhile is not missed. */
	TRY(catalog_withdraw_runs(scheduler->settings.catalog, task_id));
	TRY(catalog_get_task(scheduler->settings.catalog, task_id, &task));
	VECTOR_EACH(run, &task.runs) {
		if (run->status.state == RUN_RUNNING)
			stop_run(scheduler, run, manner);
	}
	return NULL;
}

struct error *scheduler_delete(struct scheduler *scheduler, int64_t task_id)
{
	const struct scheduler_settings *settings = &scheduler->settings;
	AUTO_VECTOR struct id_list run_ids = {0};
	LOCK_SCOPE(&scheduler->tasks_lock);

	/* The catalog goes first, so that a crash leaves spare files rather than broken runs. */
	TRY(catalog_remove_task(settings->catalog, task_id, &run_ids));
	VECTOR_EACH(id, &run_ids) {
		log_and_destroy(data_folder_remove_run(settings->data_folder, *id));
		profile_cache_forget(settings->cache, *id);
	}
	return NULL;
}

void scheduler_refresh_run(struct scheduler *scheduler, struct run *run)
{
	if (run_has_ended(run))
		return;

	struct node_queue *queue = scheduler_queue(scheduler, run->node_id);
	LOCK_SCOPE(&queue->lock);
	const struct live_run *live = node_queue_find(queue, run->id);
	bool is_unreachable = !queue->link && !node_queue_is_online(queue);
	struct run ended = {0};

	if (run->status.state == RUN_QUEUED) {
		run->status.phase = is_unreachable ? "unreachable" : NULL;
		return;
	}
	if (live) {
		json_decref(run->status.error);
		run->status = live->run.status;
		run->status.error = json_deep_copy(live->run.status.error);
		if (run->status.phase && is_unreachable)
			run->status.phase = "unreachable";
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

struct error *scheduler_get_output(struct scheduler *scheduler, const struct run *run,
				   struct run_output *out)
{
	struct node_queue *queue = scheduler_queue(scheduler, run->node_id);
	LOCK_SCOPE(&queue->lock);
	const struct live_run *live = node_queue_find(queue, run->id);

	if (!live)
		return catalog_get_run_output(scheduler->settings.catalog, run->id, out);
	buffer_append(&out->bytes, live->output.bytes.bytes, live->output.bytes.size);
	out->head_bytes = live->output.head_bytes;
	out->total_bytes = live->output.total_bytes;
	return NULL;
}
