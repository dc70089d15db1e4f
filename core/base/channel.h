/*
 * Messages between two processes over a stream socket. A message is a JSON object with a "type",
 * and optional bytes. On the wire: both sizes as little-endian 32-bit numbers, then both parts.
 *
 * One thread may receive while another sends; each direction needs the caller's own lock.
 */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "core/base/buffer.h"
#include "core/base/cursor.h"
#include "core/base/json.h"

#define MESSAGE_HEADER_LIMIT_BYTES (8U << 20)
#define MESSAGE_PAYLOAD_LIMIT_BYTES (256U << 20)

struct message {
	json_t *header;
	struct buffer payload;
};

/* A new header, {"type": type}. */
json_t *message_header(const char *type);
bool message_is(const struct message *message, const char *type);
void message_deinit(struct message *message);
DEFINE_AUTO_DEINIT(message)

/* Appends a message as it is on the wire. `payload` may be NULL. */
void message_encode(const json_t *header, const struct buffer *payload, struct buffer *out);

enum message_reading {
	MESSAGE_WHOLE,
	MESSAGE_CUT,
	MESSAGE_MALFORMED
};

/* Reads one message as it is on the wire. Only a whole one sets *out and moves the cursor. */
enum message_reading message_read(struct cursor *cursor, struct message *out);

struct channel;

/* Takes over `fd`. */
struct channel *channel_create(int fd);
void channel_destroy(struct channel *channel);
DEFINE_AUTO_DESTROY(channel)

/* Makes a connected pair of sockets that close on exec. */
struct error *channel_socket_pair(int fds[2]);

/*
 * Queues a message and writes what fits without blocking. It consumes `header`; `payload` may be
 * NULL. Messages to a peer that is gone are dropped: the receiving side notices that.
 */
void channel_post(struct channel *channel, json_t *header, const struct buffer *payload);

/* Writes more of the queue without blocking, and returns how many bytes are still queued. */
size_t channel_flush(struct channel *channel);

/* Blocks until the queue is written or the peer is gone. */
void channel_drain(struct channel *channel);

/* What to poll for: input, and room to write if anything is queued. It reads the sending side. */
struct pollfd channel_pollfd(const struct channel *channel);

/*
 * Takes the next message, waiting up to `timeout_ms` (-1 for ever) for it. Returns false if there
 * is none. After a poll, call it with a timeout of zero until it does: input is read ahead.
 */
bool channel_receive(struct channel *channel, int timeout_ms, struct message *out);

/* Whether channel_receive() has met the end: the peer is gone, or sent something malformed. */
bool channel_is_closed(const struct channel *channel);
