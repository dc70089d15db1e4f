#include "tasks/agent_link.h"

#include <string.h>

#include "core/profile/node_protocol.h"
#include "tasks/agent_orders.h"
#include "tasks/log.h"
#include "tasks/node_claims.h"
#include "tasks/scheduler_private.h"

enum {
	PROTOCOL_VERSION = 1,
	POLL_WAIT_S = 10,
	OFFLINE_AFTER_S = 20,
	SESSION_LIMIT_BYTES = 64,
	HELD_RUN_LIMIT = 100000,
	NOTE_INTERVAL_MS = 5 * 60 * 1000
};

static struct error *stopping_error(void)
{
	return error_create(ERROR_BUSY, "Try again when it is back.", "The server is stopping");
}

static struct error *replaced_error(void)
{
	return error_create(ERROR_CONFLICT,
			    "Each machine must join by itself: a state folder cannot be shared or "
			    "copied.",
			    "Another agent has taken this node's place");
}

static struct error *check_poll(const json_t *poll)
{
	const char *session = json_get_text(poll, "session");
	const json_t *runs = json_object_get(poll, "runs");

	if (json_get_integer(poll, "protocol") != PROTOCOL_VERSION)
		return error_create(ERROR_INVALID, "Upgrade the server first, and then its agents.",
				    "This server speaks version %d of the agent protocol",
				    PROTOCOL_VERSION);
	if (!session || strlen(session) > SESSION_LIMIT_BYTES || !json_is_array(runs) ||
	    json_array_size(runs) > HELD_RUN_LIMIT)
		return error_create(ERROR_INVALID, NULL, "The poll lacks its session or its runs");
	return NULL;
}

static struct error *enter_session(struct node_queue *queue, const char *session)
{
	struct agent_contact *agent = &queue->agent;

	if (text_equals(session, agent->replaced_session))
		return replaced_error();
	if (text_equals(session, agent->session))
		return NULL;
	text_replace(&agent->replaced_session, TAKE(agent->session));
	agent->session = text_copy(session);
	agent->poll_number = 0;
	queue->is_described = false;
	return NULL;
}

static void note_last_seen(struct node_queue *queue)
{
	struct agent_contact *agent = &queue->agent;

	if (agent->noted_at == agent->seen_at)
		return;
	agent->noted_at = agent->seen_at;
	log_and_destroy(
		catalog_note_node(queue->settings->catalog, queue->node_id, agent->seen_at, NULL));
}

static struct error *store_about(struct node_queue *queue, const json_t *untrusted)
{
	struct catalog *catalog = queue->settings->catalog;
	AUTO_JSON json_t *about = node_about_read(untrusted);
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(catalog, queue->node_id, &node));
	if (!json_equal(about, node.about))
		TRY(catalog_note_node(catalog, queue->node_id, clock_unix_ms(), about));
	queue->is_described = true;
	return NULL;
}

static void go_offline(struct node_queue *queue, const char *why)
{
	AUTO(error) struct error *reason =
		error_create(ERROR_CONFLICT, "See the Nodes page.", "%s", why);

	queue->agent.online_until_ns = 0;
	queue->agent.poll_count++;
	questions_fail(&queue->agent.questions, reason);
	note_last_seen(queue);
	pthread_cond_broadcast(&queue->changed);
}

static struct error *await_orders(struct node_queue *queue, const json_t *poll, json_t *orders)
{
	/* An agent that introduces itself is waiting to hear that it is connected. */
	int wait_s = json_object_get(poll, "about") ? 0 : POLL_WAIT_S;
	int64_t deadline_ns = clock_monotonic_ns() + wait_s * NS_PER_S;
	int64_t poll_count = ++queue->agent.poll_count;

	/* This also wakes the poll before, which the agent has given up. */
	pthread_cond_broadcast(&queue->changed);
	agent_orders_review(queue, json_object_get(poll, "runs"), orders);
	do {
		if (queue->is_draining)
			return stopping_error();
		if (!text_equals(json_get_text(poll, "session"), queue->agent.session))
			return replaced_error();
		if (queue->agent.poll_count != poll_count)
			return NULL;
		agent_orders_gather(queue, json_object_get(poll, "runs"), orders);
	} while (!json_array_size(orders) &&
		 condition_wait_until(&queue->changed, &queue->lock, deadline_ns));
	return NULL;
}

static struct error *serve_poll(struct node_queue *queue, const json_t *poll, json_t *orders)
{
	struct agent_contact *agent = &queue->agent;
	int64_t number = json_get_integer(poll, "number");

	TRY(enter_session(queue, json_get_text(poll, "session")));
	if (number < agent->poll_number)
		return NULL;
	agent->poll_number = number;
	agent->seen_at = clock_unix_ms();
	if (json_get_bool(poll, "is_leaving")) {
		go_offline(queue, "The node's agent has stopped");
		return NULL;
	}
	if (json_is_object(json_object_get(poll, "about")))
		TRY(store_about(queue, json_object_get(poll, "about")));
	/* Who may launch depends on where the agent runs, so nothing starts before that is known.
	 */
	if (!queue->is_described) {
		json_array_append_new(orders, message_header(AGENT_INTRODUCE));
		return NULL;
	}
	agent->online_until_ns = clock_monotonic_ns() + OFFLINE_AFTER_S * NS_PER_S;
	return await_orders(queue, poll, orders);
}

struct error *agent_link_poll(struct scheduler *scheduler, int64_t node_id, const json_t *poll,
			      json_t **orders)
{
	struct node_queue *queue = scheduler_queue(scheduler, node_id);
	AUTO_JSON json_t *list = json_array();

	TRY(check_poll(poll));

	LOCK_SCOPE(&queue->lock);

	TRY(serve_poll(queue, poll, list));
	*orders = TAKE(list);
	return NULL;
}

void agent_link_reply(struct scheduler *scheduler, int64_t node_id, json_t *reply)
{
	struct node_queue *queue = scheduler_queue(scheduler, node_id);
	LOCK_SCOPE(&queue->lock);

	questions_answer(&queue->agent.questions, reply);
	pthread_cond_broadcast(&queue->changed);
}

struct error *agent_link_ask(struct node_queue *queue, json_t *message, json_t **result)
{
	int64_t deadline_ns = clock_monotonic_ns() + NODE_REPLY_TIMEOUT_S * NS_PER_S;
	struct question question;

	questions_add(&queue->agent.questions, &question, message);
	pthread_cond_broadcast(&queue->changed);
	while (!question.reply && !queue->is_draining &&
	       condition_wait_until(&queue->changed, &queue->lock, deadline_ns))
		continue;
	return questions_conclude(&queue->agent.questions, &question, result);
}

static struct live_run *await_run(struct node_queue *queue, struct run_key key)
{
	struct live_run *live = node_queue_await(queue, key.id);

	return live && live_run_stamp(live) == key.stamp ? live : NULL;
}

static struct error *deliver_one(struct node_queue *queue, struct run_key key,
				 struct message *message)
{
	LOCK_SCOPE(&queue->lock);
	struct live_run *live = await_run(queue, key);

	if (queue->is_draining)
		return stopping_error();
	return live && live->writer ? node_queue_report(queue, live, message) : NULL;
}

static struct error *check_wanted(struct node_queue *queue, struct run_key key, bool *is_wanted)
{
	LOCK_SCOPE(&queue->lock);
	const struct live_run *live = await_run(queue, key);

	*is_wanted = live != NULL;
	/* Its end is only in memory, so the agent must keep its copy. */
	if (live && live_run_has_ended(live))
		return error_create(ERROR_BUSY, "Check the server's disk.",
				    "The server cannot write its catalog");
	return NULL;
}

struct error *agent_link_deliver(struct scheduler *scheduler, int64_t node_id, struct run_key key,
				 const struct buffer *messages, bool *is_wanted)
{
	struct node_queue *queue = scheduler_queue(scheduler, node_id);
	struct cursor cursor = cursor_over(messages->bytes, messages->size);

	TRY(check_wanted(queue, key, is_wanted));
	while (*is_wanted && cursor.left) {
		AUTO(message) struct message message = {0};

		if (message_read(&cursor, &message) != MESSAGE_WHOLE)
			return error_create(ERROR_INVALID, "Send whole messages.",
					    "The body holds a message that is cut or malformed");
		TRY(deliver_one(queue, key, &message));
	}
	return check_wanted(queue, key, is_wanted);
}

void agent_link_shut_out(struct node_queue *queue)
{
	AUTO(error) struct error *reason = node_revoked_error();

	go_offline(queue, "The node was revoked");
	node_queue_abandon(queue, reason);
}

/* `perfboard node revoke` changes only the catalog. */
static struct error *notice_revocation(struct node_queue *queue)
{
	AUTO(node) struct node node = {0};

	TRY(catalog_get_node(queue->settings->catalog, queue->node_id, &node));
	if (node.is_revoked)
		agent_link_shut_out(queue);
	return NULL;
}

void agent_link_tick(struct node_queue *queue)
{
	const struct agent_contact *agent = &queue->agent;

	if (queue->live_runs.count)
		log_and_destroy(notice_revocation(queue));
	if (!node_queue_is_online(queue) || agent->seen_at - agent->noted_at > NOTE_INTERVAL_MS)
		note_last_seen(queue);
	node_queue_tick(queue);
}

void agent_link_drain(struct node_queue *queue)
{
	go_offline(queue, "The server is stopping");
	VECTOR_EACH(live, &queue->live_runs)
		node_queue_save(queue, *live);
}
