/*
 * Keeps slow and stalled clients from filling the server. At the limit of connections, each new
 * one displaces that which has kept the server waiting longest. Any thread may call any function.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/vector.h"

struct connection;

struct connections {
	pthread_mutex_t lock;
	unsigned limit;
	VECTOR(struct connection *) open; /* without those that were displaced */
};

void connections_init(struct connections *connections, unsigned limit);
void connections_deinit(struct connections *connections);

/* Borrows the socket until connection_forget(). */
struct connection *connections_add(struct connections *connections, int fd);
void connection_forget(struct connection *connection);

/* While a handler runs, it is the client that waits, so its connection is never displaced. */
void connection_set_served(struct connection *connection, bool is_served);

/* Counts bytes of a request's body. A trickle of them is no progress. */
void connection_note_bytes(struct connection *connection, size_t size);
