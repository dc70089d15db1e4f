#include "tasks/agent_orders.h"

#include "core/profile/node_protocol.h"

static bool is_same_run(const struct live_run *live, const json_t *held)
{
	return live && live->run.id == json_get_integer(held, "run") &&
	       live_run_stamp(live) == json_get_integer(held, "stamp");
}

static const json_t *find_held(const json_t *held_runs, const struct live_run *live)
{
	for (size_t i = 0; i < json_array_size(held_runs); i++) {
		if (is_same_run(live, json_array_get(held_runs, i)))
			return json_array_get(held_runs, i);
	}
	return NULL;
}

static void order_to_forget(struct node_queue *queue, const json_t *held_runs, json_t *orders)
{
	for (size_t i = 0; i < json_array_size(held_runs); i++) {
		const json_t *held = json_array_get(held_runs, i);
		json_int_t id = json_get_integer(held, "run");

		if (!is_same_run(node_queue_find(queue, id), held))
			json_array_append_new(
				orders,
				json_pack("{s:s, s:I, s:I}", "type", AGENT_FORGET, "run", id,
					  "stamp", (json_int_t)json_get_integer(held, "stamp")));
	}
}

static void give_up_lost(struct live_run *live)
{
	AUTO(error) struct error *reason = error_create(
		ERROR_FAILED, "What had arrived is kept. Run the task again for more.", "%s",
		live->is_resumed && !live->run.status.has_data
			? "The server went down as the run was starting, and the node does not "
			  "have it"
			: "The node's agent no longer has this run");

	live_run_abandon(live, reason);
}

void agent_orders_review(struct node_queue *queue, const json_t *held_runs, json_t *orders)
{
	bool has_lost_any = false;

	order_to_forget(queue, held_runs, orders);
	VECTOR_EACH(each, &queue->live_runs) {
		struct live_run *live = *each;

		if (find_held(held_runs, live)) {
			live->was_held = true;
		} else if ((live->was_held || live->run.status.has_data) && !live->is_busy &&
			   !live_run_has_ended(live)) {
			give_up_lost(live);
			has_lost_any = true;
		}
	}
	if (has_lost_any || queue->next_try_ns)
		node_queue_advance(queue);
}

/* Returns NULL if there is nothing to say. The run may have ended afterwards. */
static json_t *order_for(struct node_queue *queue, struct live_run *live, const json_t *held)
{
	bool is_stopping = live->run.status.is_stopping;

	if (live->was_held)
		return held && is_stopping && !json_get_bool(held, "is_stopping")
			       ? live_run_order(live, NODE_STOP)
			       : NULL;
	if (live->is_busy || live->run.status.has_data)
		return NULL;
	if (!is_stopping)
		return node_queue_start_order(queue, live);
	live_run_give_up(live);
	return NULL;
}

/* Returns whether any run ended, which makes room for another. */
static bool gather_for_runs(struct node_queue *queue, const json_t *held_runs, json_t *orders)
{
	bool has_ended_any = false;

	VECTOR_EACH(live, &queue->live_runs) {
		if (live_run_has_ended(*live))
			continue;

		json_t *order = order_for(queue, *live, find_held(held_runs, *live));

		if (order)
			json_array_append_new(orders, order);
		has_ended_any |= live_run_has_ended(*live);
	}
	return has_ended_any;
}

void agent_orders_gather(struct node_queue *queue, const json_t *held_runs, json_t *orders)
{
	while (gather_for_runs(queue, held_runs, orders)) {
		node_queue_advance(queue);
		/* Another pass would repeat these. The next poll gets the rest. */
		if (json_array_size(orders))
			break;
	}
	for (struct question *asked = queue->agent.questions.first; asked; asked = asked->next) {
		if (asked->unsent)
			json_array_append_new(orders, TAKE(asked->unsent));
	}
}
