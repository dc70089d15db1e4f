/* The node's replies on their way to the server. They do not queue behind a run's data. */
#pragma once

#include "agent/remote/retry.h"
#include "agent/remote/uplink.h"

struct outgoing_reply {
	json_t *header;
	int64_t stale_ns; /* by then the server has stopped waiting */
	struct http_transfer *transfer;
	struct retry retry;
};

struct replies {
	struct outgoing_reply *items;
	size_t count;
	size_t capacity;
};

/* Keeps a reference to `header`. */
void replies_add(struct replies *replies, json_t *header);

/* Takes the answers that have come, and sends what waits. It never blocks. */
void replies_advance(struct replies *replies, struct uplink *uplink);

void replies_deinit(struct replies *replies);
