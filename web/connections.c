#include "web/connections.h"

#include <sys/socket.h>

#include "core/base/lock.h"
#include "core/base/memory.h"

enum {
	PROGRESS_BYTES = 16 * 1024
};

struct connection {
	struct connections *owner;
	int fd;
	bool is_served;
	int64_t waited_since_ns;
	size_t received_bytes; /* since then */
};

void connections_init(struct connections *connections, unsigned limit)
{
	*connections = (struct connections){.limit = limit};
	pthread_mutex_init(&connections->lock, NULL);
}

void connections_deinit(struct connections *connections)
{
	vector_deinit(&connections->open);
	pthread_mutex_destroy(&connections->lock);
}

static void take_out(struct connections *connections, const struct connection *connection)
{
	VECTOR_EACH(place, &connections->open) {
		if (*place == connection) {
			*place = VECTOR_LAST(&connections->open);
			connections->open.count--;
			return;
		}
	}
}

static void displace_slowest(struct connections *connections)
{
	const struct connection *slowest = NULL;

	VECTOR_EACH(place, &connections->open) {
		const struct connection *other = *place;

		if (!other->is_served &&
		    (!slowest || other->waited_since_ns < slowest->waited_since_ns))
			slowest = other;
	}
	if (!slowest)
		return;
	/* Its thread wakes, finds the end of the stream, and closes it. */
	shutdown(slowest->fd, SHUT_RDWR);
	take_out(connections, slowest);
}

struct connection *connections_add(struct connections *connections, int fd)
{
	struct connection *connection = NEW(struct connection);
	LOCK_SCOPE(&connections->lock);

	*connection = (struct connection){connections, fd, .waited_since_ns = clock_monotonic_ns()};
	if (connections->open.count >= connections->limit)
		displace_slowest(connections);
	VECTOR_PUSH(&connections->open, connection);
	return connection;
}

void connection_forget(struct connection *connection)
{
	if (!connection)
		return;

	LOCK_SCOPE(&connection->owner->lock);

	take_out(connection->owner, connection);
	free(connection);
}

static void note_progress(struct connection *connection)
{
	connection->waited_since_ns = clock_monotonic_ns();
	connection->received_bytes = 0;
}

void connection_set_served(struct connection *connection, bool is_served)
{
	LOCK_SCOPE(&connection->owner->lock);

	connection->is_served = is_served;
	note_progress(connection);
}

void connection_note_bytes(struct connection *connection, size_t size)
{
	LOCK_SCOPE(&connection->owner->lock);

	connection->received_bytes += size;
	if (connection->received_bytes >= PROGRESS_BYTES)
		note_progress(connection);
}
