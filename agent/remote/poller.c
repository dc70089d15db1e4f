#include "agent/remote/poller.h"

#include "agent/remote/journal.h"
#include "core/base/clock.h"

/* A server that answers at once with nothing is not asked again at once. */
#define IDLE_INTERVAL_NS (200 * NS_PER_MS)

enum {
	PROTOCOL = 1,
	/* The server answers within 10 s. */
	SILENCE_LIMIT_S = 15
};

static void note_failure(struct poller *poller, struct uplink *uplink,
			 const struct http_response *response, const struct error *error)
{
	uplink->is_connected = false;
	poller->is_introduced = false;
	if (response->status == 409 && response->json && !uplink->dismissal)
		uplink->dismissal = error_from_json(response->json);
	if (retry_note_failure(&poller->retry, error) && !uplink->dismissal && !poller->is_leaving)
		journal_say_error(error, "Not connected, and trying again");
}

json_t *poller_take_orders(struct poller *poller, struct uplink *uplink)
{
	if (!poller->transfer || !http_transfer_has_ended(poller->transfer))
		return NULL;

	AUTO(http_response) struct http_response response = {0};
	AUTO(error) struct error *error = uplink_finish(uplink, &poller->transfer, &response);
	json_t *orders = json_object_get(response.json, "orders");

	poller->has_left = poller->is_leaving;
	if (!error && !json_is_array(orders))
		error = uplink_strange_answer();
	if (error) {
		note_failure(poller, uplink, &response, error);
		return NULL;
	}
	poller->retry = (struct retry){0};
	text_replace(&poller->node_name, text_copy(json_get_text(response.json, "name")));
	if (uplink->is_connected && !json_array_size(orders))
		poller->retry.due_ns = poller->sent_ns + IDLE_INTERVAL_NS;
	uplink->is_connected = true;
	return json_incref(orders);
}

bool poller_is_due(const struct poller *poller, struct uplink *uplink)
{
	return !poller->transfer && !poller->has_left &&
	       uplink_is_due(uplink, poller->retry.due_ns);
}

void poller_send(struct poller *poller, struct uplink *uplink, json_t *runs, json_t *about)
{
	AUTO_JSON json_t *body = json_object();

	json_set_integer(body, "protocol", PROTOCOL);
	json_set_text(body, "session", poller->session);
	json_set_integer(body, "number", ++poller->number);
	json_object_set_new(body, "runs", runs);
	json_set_bool(body, "is_leaving", poller->is_leaving);
	if (!poller->is_introduced)
		json_object_set(body, "about", about);
	poller->is_introduced = true;
	poller->sent_ns = clock_monotonic_ns();
	poller->transfer =
		uplink_send(uplink, (struct http_request){.path = "agent/poll",
							  .json = body,
							  .silence_limit_s = SILENCE_LIMIT_S});
}

void poller_leave(struct poller *poller)
{
	http_transfer_destroy(TAKE(poller->transfer));
	poller->is_leaving = true;
	poller->retry.due_ns = 0;
}

void poller_deinit(struct poller *poller)
{
	http_transfer_destroy(TAKE(poller->transfer));
	free(TAKE(poller->session));
	free(TAKE(poller->node_name));
}
