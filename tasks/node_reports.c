/* Storing what a node reports of its runs; the rest of node_queue.h. */
#include "core/profile/node_protocol.h"
#include "tasks/log.h"
#include "tasks/node_queue.h"
#include "tasks/run_figures.h"

enum {
	/* Loading a larger run would hold up the node's reports. A trend does it when it must. */
	FIGURES_SAMPLE_LIMIT = 2000000
};

/* Lets go of the lock for slow work on a run, which stays live and is this thread's meanwhile. */
static void step_out(struct node_queue *queue, struct live_run *live)
{
	live->is_busy = true;
	pthread_mutex_unlock(&queue->lock);
}

static void step_in(struct node_queue *queue, struct live_run *live)
{
	pthread_mutex_lock(&queue->lock);
	live->is_busy = false;
	pthread_cond_broadcast(&queue->changed);
}

static struct error *store_batch(struct node_queue *queue, struct live_run *live,
				 const struct buffer *batch)
{
	if (live->run.status.error)
		return NULL;
	step_out(queue, live);

	AUTO(error) struct error *error = live_run_append(live, batch);

	profile_cache_forget(queue->settings->cache, live->run.id);
	step_in(queue, live);
	/* An agent has a copy, so trouble with the server's disk need not cost the run. */
	if (error && !queue->link && (error->kind == ERROR_FAILED || error->kind == ERROR_BUSY))
		return TAKE(error);
	/* Nor need a gap, as in a restored run: a refusal has the agent start over. */
	if (error && !queue->link && error->kind == ERROR_CONFLICT) {
		error->kind = ERROR_INVALID;
		return TAKE(error);
	}
	if (error) {
		log_error(error);
		live_run_set_failure(live, error);
		node_queue_stop(queue, live);
	} else if (!live->run.status.has_data) {
		live->run.status.has_data = true;
		live->has_unsaved_changes = true;
		node_queue_save(queue, live);
	}
	return NULL;
}

/* Returns the damage, if the batches that were taken one by one do not make a run together. */
static struct error *check_and_digest(const struct scheduler_settings *settings, int64_t run_id)
{
	AUTO(profile_lease) struct profile_lease lease = {0};
	AUTO(error) struct error *error = profile_cache_acquire(settings->cache, run_id, &lease);

	log_and_destroy(run_figures_store(settings->catalog, settings->cache, run_id));
	return error && error->kind == ERROR_CORRUPT ? TAKE(error) : NULL;
}

static void store_figures(struct node_queue *queue, struct live_run *live, const json_t *finished)
{
	const struct scheduler_settings *settings = queue->settings;

	if (!live->run.status.has_data ||
	    json_get_integer(finished, "samples") > FIGURES_SAMPLE_LIMIT)
		return;
	step_out(queue, live);

	AUTO(error) struct error *damage = check_and_digest(settings, live->run.id);

	/* Nobody may ever open it, so it is not worth the memory. */
	profile_cache_forget(settings->cache, live->run.id);
	step_in(queue, live);
	if (damage)
		live_run_set_failure(live, damage);
}

struct error *node_queue_report(struct node_queue *queue, struct live_run *live,
				struct message *report)
{
	if (live_run_has_ended(live))
		return NULL;
	if (message_is(report, NODE_BATCH))
		return store_batch(queue, live, &report->payload);
	if (message_is(report, NODE_FINISHED))
		store_figures(queue, live, report->header);
	live_run_apply(live, report);
	if (live_run_has_ended(live))
		node_queue_advance(queue);
	return NULL;
}

static void on_report(void *context, struct message *report)
{
	struct node_queue *queue = context;
	LOCK_SCOPE(&queue->lock);
	struct live_run *live = node_queue_await(queue, json_get_integer(report->header, "run"));

	if (live)
		log_and_destroy(node_queue_report(queue, live, report));
}

static void on_lost(void *context, const struct error *reason)
{
	struct node_queue *queue = context;
	LOCK_SCOPE(&queue->lock);

	node_queue_abandon(queue, reason);
}

static void on_tick(void *context)
{
	struct node_queue *queue = context;
	LOCK_SCOPE(&queue->lock);

	node_queue_tick(queue);
}

struct error *node_queue_connect(struct node_queue *queue)
{
	const struct node_listener listener = {queue, on_report, on_lost, on_tick};

	return node_link_create(&queue->settings->local_transport, &listener, &queue->link);
}
