/*
 * The server's end of the conversation with one node; see core/profile/node_protocol.h. A link has
 * a thread of its own, which connects, listens, and connects again when the node is lost.
 */
#pragma once

#include "core/base/channel.h"

/* How a node is reached. Its functions are called on the link's thread. */
struct node_transport {
	void *context;

	/* Gives a stream socket on which the node speaks. */
	struct error *(*connect)(void *context, int *fd);

	/* Follows the closing of that socket, and says what became of the node. */
	struct error *(*disconnect)(void *context);
};

/* Its functions are called on the link's thread, and may call any but node_link_ask(). */
struct node_listener {
	void *context;

	/* Any message but a reply. The listener may take the payload. */
	void (*on_report)(void *context, struct message *message);

	/* Every order sent so far has ended with the connection. */
	void (*on_lost)(void *context, const struct error *reason);

	/* On connecting, and then at least once a second. */
	void (*on_tick)(void *context);
};

struct node_link;

/* Sets *out before the listener is first called. */
struct error *node_link_create(const struct node_transport *transport,
			       const struct node_listener *listener, struct node_link **out);

/* Disconnects, which the listener hears of. No question may be waiting. */
void node_link_destroy(struct node_link *link);

bool node_link_is_connected(struct node_link *link);

/* Sends an order without blocking, and consumes it. It is dropped if the node is not connected. */
void node_link_send(struct node_link *link, json_t *order);

/* Consumes a question and waits for its result, for at most NODE_REPLY_TIMEOUT_S. */
struct error *node_link_ask(struct node_link *link, json_t *message, json_t **result);
