/* An agent's way to its server, which its polls, replies and deliveries share. */
#pragma once

#include "agent/remote/http_client.h"

struct uplink {
	struct http_client *client;
	const char *secret;
	bool is_connected;	   /* the last poll was answered */
	struct error *dismissal;   /* the server will have no more of this agent */
	int64_t reserved_until_ns; /* for replies, which a user is waiting for */
	int64_t wake_ns;	   /* when something is due that no descriptor will announce */
};

/* Starts a request as this node. */
struct http_transfer *uplink_send(struct uplink *uplink, struct http_request request);

/* http_transfer_finish(), which also notes that the node is revoked. It leaves *transfer NULL. */
struct error *uplink_finish(struct uplink *uplink, struct http_transfer **transfer,
			    struct http_response *out);

/* Whether a time has come. If not, the agent will wake for it. */
bool uplink_is_due(struct uplink *uplink, int64_t due_ns);

/* Whether the same request would be refused again, by the server or by a proxy. */
bool response_is_refusal(const struct http_response *response);

/* For a success that lacks what the protocol promises. */
struct error *uplink_strange_answer(void);
