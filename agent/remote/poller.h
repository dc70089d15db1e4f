/* The one request that an agent keeps open, and that the server answers with orders. */
#pragma once

#include "agent/remote/retry.h"
#include "agent/remote/uplink.h"

struct poller {
	char *session;
	char *node_name; /* as the latest answer had it, or NULL */
	int64_t number;
	struct http_transfer *transfer;
	int64_t sent_ns;
	struct retry retry;
	bool is_introduced; /* the server has `about`, or the open poll brings it */
	bool is_leaving;
	bool has_left; /* the last poll has been answered, or has failed */
};

/* The orders of a poll that has just been answered, or NULL. It logs an outage. */
json_t *poller_take_orders(struct poller *poller, struct uplink *uplink);

bool poller_is_due(const struct poller *poller, struct uplink *uplink);

/* It consumes `runs`. */
void poller_send(struct poller *poller, struct uplink *uplink, json_t *runs, json_t *about);

/* Gives up the open poll. The next says that the agent is leaving, and is the last. */
void poller_leave(struct poller *poller);

void poller_deinit(struct poller *poller);
