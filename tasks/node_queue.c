#include "tasks/node_queue.h"

#include <inttypes.h>

#include "core/base/memory.h"
#include "core/profile/node_protocol.h"
#include "store/catalog_audit.h"
#include "tasks/log.h"

enum {
	SAVE_INTERVAL_S = 5,
	RETRY_INTERVAL_S = 5
};

struct node_queue *node_queue_create(const struct scheduler_settings *settings, int64_t node_id)
{
	struct node_queue *queue = NEW(struct node_queue);

	queue->settings = settings;
	queue->node_id = node_id;
	queue->next_try_ns = clock_monotonic_ns();
	/* A reply to an earlier server's question must not pass for one to ours. */
	queue->agent.questions.last_id = clock_unix_ms() * 1000;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->changed, NULL);
	return queue;
}

void node_queue_destroy(struct node_queue *queue)
{
	node_link_destroy(queue->link);
	VECTOR_EACH(live, &queue->live_runs)
		live_run_destroy(*live);
	vector_deinit(&queue->live_runs);
	free(queue->agent.session);
	free(queue->agent.replaced_session);
	pthread_cond_destroy(&queue->changed);
	pthread_mutex_destroy(&queue->lock);
	free(queue);
}

bool node_queue_is_online(const struct node_queue *queue)
{
	if (queue->link)
		return node_link_is_connected(queue->link);
	return clock_monotonic_ns() < queue->agent.online_until_ns;
}

struct live_run *node_queue_find(struct node_queue *queue, int64_t run_id)
{
	VECTOR_EACH(live, &queue->live_runs) {
		if ((*live)->run.id == run_id)
			return *live;
	}
	return NULL;
}

struct live_run *node_queue_await(struct node_queue *queue, int64_t run_id)
{
	struct live_run *live;

	while ((live = node_queue_find(queue, run_id)) && live->is_busy)
		pthread_cond_wait(&queue->changed, &queue->lock);
	return live;
}

void node_queue_save(struct node_queue *queue, struct live_run *live)
{
	if (!live->has_unsaved_changes)
		return;
	live->next_save_ns = clock_monotonic_ns() + SAVE_INTERVAL_S * NS_PER_S;

	struct error *error =
		catalog_update_run(queue->settings->catalog, &live->run, &live->output);

	live->has_unsaved_changes = error != NULL;
	log_and_destroy(error);
}

void node_queue_stop(struct node_queue *queue, struct live_run *live)
{
	if (live->run.status.is_stopping || live_run_has_ended(live))
		return;
	live->run.status.is_stopping = true;
	if (queue->link) {
		node_link_send(queue->link, live_run_order(live, NODE_STOP));
		return;
	}
	/* The agent may not hear of it until after a restart of the server. */
	live->has_unsaved_changes = true;
	node_queue_save(queue, live);
	pthread_cond_broadcast(&queue->changed);
}

/* The user's rights are read afresh: they may have changed while the run waited. */
static struct error *compose_start(struct node_queue *queue, struct live_run *live, json_t **order)
{
	const struct scheduler_settings *settings = queue->settings;
	AUTO(user) struct user user = {0};
	AUTO(task) struct task task = {0};
	AUTO(node) struct node node = {0};

	TRY(catalog_get_user(settings->catalog, live->run.user_id, &user));
	TRY(catalog_get_task(settings->catalog, live->run.task_id, &task));
	TRY(catalog_get_node(settings->catalog, queue->node_id, &node));
	TRY(live_run_open(live, settings->data_folder, &task.spec,
			  profile_cache_run_limit(settings->cache)));
	TRY(launch_policy_compose(settings->policy, &user, &node, NODE_START, &task.spec, order));
	json_object_update_new(*order, live_run_order(live, NODE_START));
	return NULL;
}

json_t *node_queue_start_order(struct node_queue *queue, struct live_run *live)
{
	json_t *order = NULL;
	AUTO(error) struct error *refusal = compose_start(queue, live, &order);

	if (refusal)
		live_run_abandon(live, refusal);
	return order;
}

static struct error *reopen(struct node_queue *queue, struct live_run *live)
{
	const struct scheduler_settings *settings = queue->settings;
	AUTO(task) struct task task = {0};

	TRY(catalog_get_task(settings->catalog, live->run.task_id, &task));
	TRY(catalog_get_run_output(settings->catalog, live->run.id, &live->output));
	return live_run_open(live, settings->data_folder, &task.spec,
			     profile_cache_run_limit(settings->cache));
}

void node_queue_resume(struct node_queue *queue, struct run *run)
{
	struct live_run *live = live_run_create(run);

	/* Whether the agent got it is not known, and a program must never run twice. */
	live->was_held = true;
	live->is_resumed = true;

	AUTO(error) struct error *error = reopen(queue, live);

	if (error)
		live_run_abandon(live, error);
	VECTOR_PUSH(&queue->live_runs, live);
}

/* An error means that it is still queued. An agent gets its order with its next poll. */
static struct error *start_run(struct node_queue *queue, struct run *queued)
{
	bool is_claimed = false;

	TRY(catalog_claim_run(queue->settings->catalog, queued, &is_claimed));
	if (!is_claimed)
		return NULL;

	struct live_run *live = live_run_create(queued);
	json_t *order = queue->link ? node_queue_start_order(queue, live) : NULL;

	if (order)
		node_link_send(queue->link, order);
	VECTOR_PUSH(&queue->live_runs, live);
	return NULL;
}

static struct error *record_ended_runs(struct node_queue *queue)
{
	for (size_t i = queue->live_runs.count; i-- > 0;) {
		struct live_run *live = queue->live_runs.items[i];

		if (!live_run_has_ended(live))
			continue;
		TRY(catalog_update_run(queue->settings->catalog, &live->run, &live->output));
		live_run_destroy(live);
		queue->live_runs.items[i] = VECTOR_LAST(&queue->live_runs);
		queue->live_runs.count--;
	}
	return NULL;
}

static void try_again_in(struct node_queue *queue, int64_t wait_ms)
{
	/* Never for long, since the wall clock may jump. */
	int64_t limit_ms = RETRY_INTERVAL_S * NS_PER_S / NS_PER_MS;

	queue->next_try_ns =
		clock_monotonic_ns() + (wait_ms < limit_ms ? wait_ms : limit_ms) * NS_PER_MS;
}

/* Sets *goes_on if there may be more to do at once. */
static struct error *take_step(struct node_queue *queue, bool *goes_on)
{
	AUTO(run) struct run queued = {0};

	TRY(record_ended_runs(queue));
	if ((int64_t)queue->live_runs.count >= queue->settings->max_running || queue->is_draining)
		return NULL;
	if (!node_queue_is_online(queue)) {
		try_again_in(queue, 0);
		return NULL;
	}
	TRY(catalog_next_queued_run(queue->settings->catalog, queue->node_id, &queued));
	if (!queued.id)
		return NULL;

	int64_t wait_ms = queued.due_at - clock_unix_ms();

	if (wait_ms > 0) {
		try_again_in(queue, wait_ms);
		return NULL;
	}
	*goes_on = true;
	return start_run(queue, &queued);
}

void node_queue_advance(struct node_queue *queue)
{
	struct error *error = NULL;

	queue->next_try_ns = 0;
	for (bool goes_on = true; goes_on && !error;) {
		goes_on = false;
		error = take_step(queue, &goes_on);
	}
	/* While the catalog cannot be written, as on a full disk, ended runs wait in memory. */
	if (error)
		try_again_in(queue, INT64_MAX);
	log_and_destroy(error);
	pthread_cond_broadcast(&queue->changed);
}

/* The catalog is asked, since the shell can disable a user without the server's knowing. */
static struct error *stop_if_barred(struct node_queue *queue, struct live_run *live)
{
	struct catalog *catalog = queue->settings->catalog;
	AUTO(user) struct user user = {0};

	if (live->run.status.is_stopping || live_run_has_ended(live))
		return NULL;
	TRY(catalog_get_user(catalog, live->run.user_id, &user));

	AUTO(error) struct error *bar = launch_policy_check_role(&user);

	if (!bar)
		return NULL;
	node_queue_stop(queue, live);

	AUTO_FREE char *subject = text_format("run %" PRId64 ": %s", live->run.id, bar->message);

	return catalog_add_audit(catalog,
				 &(struct audit_entry){.action = "task.stop", .subject = subject});
}

void node_queue_tick(struct node_queue *queue)
{
	int64_t now_ns = clock_monotonic_ns();

	VECTOR_EACH(live, &queue->live_runs) {
		log_and_destroy(stop_if_barred(queue, *live));
		if (now_ns >= (*live)->next_save_ns)
			node_queue_save(queue, *live);
	}
	if (queue->next_try_ns && now_ns >= queue->next_try_ns)
		node_queue_advance(queue);
}

static bool is_busy(const struct node_queue *queue)
{
	VECTOR_EACH(live, &queue->live_runs) {
		if ((*live)->is_busy)
			return true;
	}
	return false;
}

void node_queue_abandon(struct node_queue *queue, const struct error *reason)
{
	while (is_busy(queue))
		pthread_cond_wait(&queue->changed, &queue->lock);
	VECTOR_EACH(live, &queue->live_runs) {
		if (!live_run_has_ended(*live))
			live_run_abandon(*live, reason);
	}
	node_queue_advance(queue);
}
