/* The scheduler's life, and its nodes. */
#include "core/base/memory.h"
#include "core/profile/node_protocol.h"
#include "tasks/agent_link.h"
#include "tasks/log.h"
#include "tasks/node_claims.h"
#include "tasks/scheduler_private.h"

enum {
	DRAIN_TIMEOUT_S = 30
};

struct node_queue *scheduler_queue(struct scheduler *scheduler, int64_t node_id)
{
	LOCK_SCOPE(&scheduler->lock);

	VECTOR_EACH(queue, &scheduler->queues) {
		if ((*queue)->node_id == node_id)
			return *queue;
	}
	VECTOR_PUSH(&scheduler->queues, node_queue_create(&scheduler->settings, node_id));
	VECTOR_LAST(&scheduler->queues)->is_draining = scheduler->is_draining;
	return VECTOR_LAST(&scheduler->queues);
}

/* Returns NULL past the last. */
static struct node_queue *queue_at(struct scheduler *scheduler, size_t index)
{
	LOCK_SCOPE(&scheduler->lock);

	return index < scheduler->queues.count ? scheduler->queues.items[index] : NULL;
}

bool scheduler_has_local_node(const struct scheduler *scheduler)
{
	return scheduler->settings.local_transport.connect != NULL;
}

struct error *scheduler_default_node(struct scheduler *scheduler, int64_t *id)
{
	AUTO(node_list) struct node_list list = {0};
	size_t joined_count = 0;

	*id = LOCAL_NODE_ID;
	if (scheduler_has_local_node(scheduler))
		return NULL;
	TRY(catalog_list_nodes(scheduler->settings.catalog, &list));
	VECTOR_EACH(node, &list.nodes) {
		if (node->id == LOCAL_NODE_ID || !node->has_joined)
			continue;
		*id = node->id;
		joined_count++;
	}
	if (!joined_count)
		return error_create(ERROR_CONFLICT, "An admin can add one on the Nodes page.",
				    "The server has no node to run tasks on");
	if (joined_count == 1)
		return NULL;
	return error_with_field(
		error_create(ERROR_INVALID,
			     "Give --node NAME, or \"node\" by API. The Nodes page lists them.",
			     "The server has %zu nodes, and none is chosen", joined_count),
		"node");
}

static bool claim_description(struct node_queue *queue)
{
	LOCK_SCOPE(&queue->lock);

	if (queue->is_described)
		return false;
	queue->is_described = true;
	return true;
}

/* An agent introduces itself. The built-in node is asked when somebody first wants to know. */
static struct error *describe_local_node(struct node_queue *queue, struct node *node)
{
	const char *account = queue->settings->policy->server_account;
	json_t *question = json_pack("{s:s, s:o, s:{s:b}}", "type", NODE_DOCTOR, "account",
				     json_text(account), "access", "everything", true);
	AUTO_JSON json_t *doctor = NULL;

	TRY(node_link_ask(queue->link, question, &doctor));
	json_set_text(doctor, "version", PERFBOARD_VERSION);
	json_decref(node->about);
	node->about = node_about_read(doctor);
	return catalog_note_node(queue->settings->catalog, node->id, clock_unix_ms(), node->about);
}

bool scheduler_refresh_node(struct scheduler *scheduler, struct node *node)
{
	struct node_queue *queue = scheduler_queue(scheduler, node->id);

	if (queue->link && (claim_description(queue) || !node->about))
		log_and_destroy(describe_local_node(queue, node));

	LOCK_SCOPE(&queue->lock);
	bool is_online = node->has_joined && node_queue_is_online(queue);

	if (queue->agent.seen_at)
		node->last_seen_at = queue->agent.seen_at;
	else if (is_online)
		node->last_seen_at = clock_unix_ms();
	return is_online;
}

struct error *scheduler_revoke_node(struct scheduler *scheduler, int64_t node_id)
{
	struct node_queue *queue = scheduler_queue(scheduler, node_id);
	LOCK_SCOPE(&queue->lock);

	TRY(catalog_revoke_node(scheduler->settings.catalog, node_id));
	agent_link_shut_out(queue);
	return NULL;
}

static bool wait_for_next_tick(struct scheduler *scheduler)
{
	int64_t deadline_ns = clock_monotonic_ns() + NS_PER_S;
	LOCK_SCOPE(&scheduler->lock);

	while (!scheduler->is_draining &&
	       condition_wait_until(&scheduler->changed, &scheduler->lock, deadline_ns))
		continue;
	return !scheduler->is_draining;
}

/* The built-in node's link has a thread of its own. This one serves all the others. */
static void *tick_joined_nodes(void *argument)
{
	struct scheduler *scheduler = argument;

	while (wait_for_next_tick(scheduler)) {
		struct node_queue *queue;

		for (size_t i = 0; (queue = queue_at(scheduler, i)); i++) {
			LOCK_SCOPE(&queue->lock);

			if (queue->node_id != LOCAL_NODE_ID)
				agent_link_tick(queue);
		}
	}
	return NULL;
}

static struct error *start_local_node(struct scheduler *scheduler)
{
	struct catalog *catalog = scheduler->settings.catalog;
	AUTO(error) struct error *interruption = error_create(
		ERROR_FAILED, "What was recorded until then is kept. Run the task again for more.",
		"The run was interrupted: the server went down while it was running");
	AUTO(error) struct error *absence = error_create(
		ERROR_FAILED, "Start the task on another node.",
		"The server's built-in node was turned off before the run could start");

	TRY(catalog_fail_runs(catalog, LOCAL_NODE_ID, RUN_RUNNING, interruption));
	if (!scheduler_has_local_node(scheduler))
		return catalog_fail_runs(catalog, LOCAL_NODE_ID, RUN_QUEUED, absence);
	return node_queue_connect(scheduler_queue(scheduler, LOCAL_NODE_ID));
}

static struct error *start_joined_nodes(struct scheduler *scheduler)
{
	AUTO(run_list) struct run_list running = {0};

	TRY(catalog_list_running_runs(scheduler->settings.catalog, &running));
	VECTOR_EACH(run, &running.runs) {
		if (!run->node_id || run->node_id == LOCAL_NODE_ID)
			continue;

		struct node_queue *queue = scheduler_queue(scheduler, run->node_id);
		LOCK_SCOPE(&queue->lock);

		node_queue_resume(queue, run);
	}

	int code = pthread_create(&scheduler->clock_thread, NULL, tick_joined_nodes, scheduler);

	if (code)
		return error_from_errno(code, "Raise the limit on processes (ulimit -u).",
					"Cannot start the scheduler");
	scheduler->has_clock_thread = true;
	return NULL;
}

struct error *scheduler_create(const struct scheduler_settings *settings, struct scheduler **out)
{
	struct scheduler *scheduler = NEW(struct scheduler);

	scheduler->settings = *settings;
	pthread_mutex_init(&scheduler->tasks_lock, NULL);
	pthread_mutex_init(&scheduler->lock, NULL);
	pthread_cond_init(&scheduler->changed, NULL);

	struct error *error = start_joined_nodes(scheduler);

	if (!error)
		error = start_local_node(scheduler);
	if (error)
		scheduler_destroy(scheduler);
	else
		*out = scheduler;
	return error;
}

static bool has_running_run(const struct node_queue *queue)
{
	VECTOR_EACH(live, &queue->live_runs) {
		if (!live_run_has_ended(*live))
			return true;
	}
	return false;
}

static void drain_queue(struct node_queue *queue)
{
	int64_t deadline_ns = clock_monotonic_ns() + DRAIN_TIMEOUT_S * NS_PER_S;
	LOCK_SCOPE(&queue->lock);

	if (queue->is_draining)
		return;
	queue->is_draining = true;
	if (!queue->link) {
		agent_link_drain(queue);
		return;
	}
	VECTOR_EACH(live, &queue->live_runs)
		node_queue_stop(queue, *live);
	while (has_running_run(queue) &&
	       condition_wait_until(&queue->changed, &queue->lock, deadline_ns))
		continue;
}

void scheduler_drain(struct scheduler *scheduler)
{
	struct node_queue *queue;

	pthread_mutex_lock(&scheduler->lock);
	scheduler->is_draining = true;
	pthread_cond_broadcast(&scheduler->changed);
	pthread_mutex_unlock(&scheduler->lock);
	for (size_t i = 0; (queue = queue_at(scheduler, i)); i++)
		drain_queue(queue);
}

bool scheduler_is_draining(struct scheduler *scheduler)
{
	LOCK_SCOPE(&scheduler->lock);

	return scheduler->is_draining;
}

void scheduler_destroy(struct scheduler *scheduler)
{
	if (!scheduler)
		return;
	scheduler_drain(scheduler);
	if (scheduler->has_clock_thread)
		pthread_join(scheduler->clock_thread, NULL);
	VECTOR_EACH(queue, &scheduler->queues)
		node_queue_destroy(*queue);
	vector_deinit(&scheduler->queues);
	pthread_cond_destroy(&scheduler->changed);
	pthread_mutex_destroy(&scheduler->lock);
	pthread_mutex_destroy(&scheduler->tasks_lock);
	free(scheduler);
}
