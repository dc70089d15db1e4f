#include "agent/remote/bridge.h"

#include <inttypes.h>

#include "agent/process/signals.h"
#include "agent/remote/held_runs.h"
#include "agent/remote/journal.h"
#include "agent/remote/poller.h"
#include "agent/remote/replies.h"
#include "core/base/clock.h"
#include "core/profile/node_protocol.h"

/* On leaving: how long runs may take to finish, and after that to be delivered. */
#define FINISHING_LIMIT_NS (20 * NS_PER_S)
#define DELIVERING_LIMIT_NS (5 * NS_PER_S)

/* So that a node with much to say cannot keep orders waiting. */
#define READING_LIMIT_NS (20 * NS_PER_MS)

struct bridge {
	struct identity *identity;
	struct forked_node *node;
	int signals;
	struct uplink uplink;
	struct poller poller;
	struct replies replies;
	struct held_runs held;

	bool is_leaving;
	bool is_delivering_last; /* it is leaving, and no run is recording any more */
	int64_t deadline_ns;
	struct error *node_loss;
};

static void bridge_deinit(struct bridge *bridge)
{
	held_runs_deinit(&bridge->held);
	replies_deinit(&bridge->replies);
	poller_deinit(&bridge->poller);
	http_client_destroy(bridge->uplink.client);
	error_destroy(bridge->uplink.dismissal);
	error_destroy(bridge->node_loss);
	fd_close(&bridge->signals);
}
DEFINE_AUTO_DEINIT(bridge)

static void leave(struct bridge *bridge)
{
	if (bridge->is_leaving)
		return;
	bridge->is_leaving = true;
	bridge->deadline_ns = clock_monotonic_ns() + FINISHING_LIMIT_NS;
	held_runs_stop_all(&bridge->held);
	poller_leave(&bridge->poller);
}

static void handle_signals(struct bridge *bridge)
{
	if (!signals_read_stop(bridge->signals))
		return;
	if (bridge->is_leaving) {
		bridge->deadline_ns = 0;
		return;
	}
	journal_say(held_runs_are_recording(&bridge->held)
			    ? "Stopping. Running tasks are ended, and their data is kept."
			    : "Stopping.");
	leave(bridge);
}

static void lose_node(struct bridge *bridge)
{
	/* A signal to every process of a service may have reached the node first. */
	handle_signals(bridge);

	bool is_expected = bridge->is_leaving;

	leave(bridge);

	AUTO(error) struct error *reason = forked_node_end(bridge->node);

	held_runs_fail_all(&bridge->held, reason);
	if (!is_expected)
		bridge->node_loss = TAKE(reason);
}

static void take_report(struct bridge *bridge, struct message *report)
{
	if (!message_is(report, NODE_REPLY)) {
		held_runs_record(&bridge->held, report);
		return;
	}
	replies_add(&bridge->replies, report->header);
	if (forked_node_update_about(bridge->node, json_object_get(report->header, "result")))
		bridge->poller.is_introduced = false;
}

static void handle_node(struct bridge *bridge)
{
	struct channel *channel = bridge->node->child.channel;
	int64_t deadline_ns = clock_monotonic_ns() + READING_LIMIT_NS;

	if (!channel)
		return;
	channel_flush(channel);
	for (struct message report; channel_receive(channel, 0, &report);) {
		take_report(bridge, &report);
		message_deinit(&report);
		if (clock_monotonic_ns() > deadline_ns) {
			bridge->uplink.wake_ns = 0;
			return;
		}
	}
	if (channel_is_closed(channel))
		lose_node(bridge);
}

static void follow_name(struct bridge *bridge)
{
	const char *name = bridge->poller.node_name;

	if (!name || text_equals(name, bridge->identity->name))
		return;
	journal_say("The node %s is now called %s.", bridge->identity->name, name);
	/* The file's copy only serves messages, and every answer brings the name again. */
	error_destroy(identity_rename(bridge->identity, name));
}

static void note_connection(struct bridge *bridge)
{
	AUTO(error) struct error *error = identity_confirm(bridge->identity);

	journal_say("Connected to %s as %s.", bridge->identity->server.url, bridge->identity->name);
	if (error)
		journal_say_error(error, "The next start needs the same options");
	held_runs_resume(&bridge->held);
}

static void obey(struct bridge *bridge, json_t *order)
{
	const char *type = json_get_text(order, "type");

	if (text_equals(type, AGENT_INTRODUCE))
		bridge->poller.is_introduced = false;
	else if (type && !held_runs_obey(&bridge->held, order))
		channel_post(bridge->node->child.channel, json_incref(order), NULL);
}

static void handle_orders(struct bridge *bridge)
{
	bool was_connected = bridge->uplink.is_connected;
	AUTO_JSON json_t *orders = poller_take_orders(&bridge->poller, &bridge->uplink);

	if (!orders || bridge->is_leaving)
		return;
	follow_name(bridge);
	if (!was_connected)
		note_connection(bridge);
	for (size_t i = 0; i < json_array_size(orders); i++)
		obey(bridge, json_array_get(orders, i));
}

static void handle_server(struct bridge *bridge)
{
	struct uplink *uplink = &bridge->uplink;

	handle_orders(bridge);
	replies_advance(&bridge->replies, uplink);
	held_runs_deliver(&bridge->held, uplink);
	if (uplink->dismissal) {
		uplink->is_connected = false;
		leave(bridge);
	} else if (poller_is_due(&bridge->poller, uplink)) {
		poller_send(&bridge->poller, uplink, held_runs_to_json(&bridge->held),
			    bridge->node->about);
	}
}

static bool is_done(struct bridge *bridge)
{
	int64_t delivered_by_ns = clock_monotonic_ns() + DELIVERING_LIMIT_NS;

	if (!bridge->is_leaving)
		return false;
	if (!held_runs_are_recording(&bridge->held)) {
		if (bridge->uplink.dismissal ||
		    (bridge->poller.has_left &&
		     (!bridge->uplink.is_connected || !bridge->held.runs.count)))
			return true;
		if (!bridge->is_delivering_last && bridge->deadline_ns)
			bridge->deadline_ns = delivered_by_ns;
		bridge->is_delivering_last = true;
	}
	return uplink_is_due(&bridge->uplink, bridge->deadline_ns);
}

static void wait_for_events(struct bridge *bridge)
{
	const struct channel *channel = bridge->node->child.channel;
	struct pollfd waits[] = {
		{bridge->signals, POLLIN, 0},
		channel ? channel_pollfd(channel) : (struct pollfd){.fd = -1},
	};

	http_client_wait(bridge->uplink.client, waits, ARRAY_LENGTH(waits),
			 clock_timeout_ms(bridge->uplink.wake_ns));
	bridge->uplink.wake_ns = INT64_MAX;
}

static struct error *conclude(struct bridge *bridge)
{
	struct error *dismissal = TAKE(bridge->uplink.dismissal);

	if (dismissal) {
		dismissal->kind = ERROR_UNAUTHENTICATED;
		return dismissal;
	}
	VECTOR_EACH(run, &bridge->held.runs) {
		if (!run->delivery.is_over)
			journal_say("Run %" PRId64
				    " is kept, and will be delivered after the next start.",
				    run->spool.key.id);
	}
	return TAKE(bridge->node_loss);
}

struct error *bridge_run(const char *state_folder, struct identity *identity,
			 struct forked_node *node)
{
	AUTO(bridge) struct bridge bridge = {
		.identity = identity,
		.node = node,
		.signals = signals_open(),
		.uplink.secret = identity->secret,
		.poller.session = identity_draw_secret(),
		.held = {.state_folder = state_folder, .node = node->child.channel},
	};

	TRY(http_client_create(&identity->server, &bridge.uplink.client));
	TRY(held_runs_recover(&bridge.held));
	while (!is_done(&bridge)) {
		wait_for_events(&bridge);
		handle_signals(&bridge);
		handle_node(&bridge);
		handle_server(&bridge);
	}
	return conclude(&bridge);
}
