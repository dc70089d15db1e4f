#include "tasks/node_link.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "core/base/clock.h"
#include "core/base/lock.h"
#include "core/base/memory.h"
#include "core/profile/node_protocol.h"
#include "tasks/log.h"
#include "tasks/questions.h"

enum {
	TICK_MS = 1000,
	RECONNECT_INTERVAL_S = 1
};

struct node_link {
	struct node_transport transport;
	struct node_listener listener;
	pthread_t thread;
	int wake_fd;

	pthread_mutex_t lock; /* guards the rest, and the channel's sending side */
	pthread_cond_t changed;
	struct channel *channel; /* NULL while disconnected; only the link's thread sets it */
	struct questions questions;
	bool is_closing;
};

/* With the lock held. Returns false once the deadline has passed. */
static bool wait_for_change(struct node_link *link, int64_t deadline_ns)
{
	return condition_wait_until(&link->changed, &link->lock, deadline_ns);
}

/* With the lock held. */
static void post(struct node_link *link, json_t *header)
{
	channel_post(link->channel, header, NULL);
	/* What did not fit is the thread's to write. */
	eventfd_write(link->wake_fd, 1);
}

/* The header moves to the thread that asked, so that no JSON is shared between the two. */
static void accept_reply(struct node_link *link, struct message *reply)
{
	LOCK_SCOPE(&link->lock);

	questions_answer(&link->questions, TAKE(reply->header));
	pthread_cond_broadcast(&link->changed);
}

static bool receive_one(struct node_link *link)
{
	AUTO(message) struct message message = {0};

	if (!channel_receive(link->channel, 0, &message))
		return false;
	if (message_is(&message, NODE_REPLY))
		accept_reply(link, &message);
	else
		link->listener.on_report(link->listener.context, &message);
	return true;
}

/* Writes what it can and says what to wait for. Returns false when the link is closing. */
static bool flush(struct node_link *link, struct pollfd *wanted)
{
	LOCK_SCOPE(&link->lock);

	channel_flush(link->channel);
	*wanted = channel_pollfd(link->channel);
	return !link->is_closing;
}

static void converse(struct node_link *link)
{
	struct pollfd wanted[2] = {{.fd = link->wake_fd, .events = POLLIN}};
	eventfd_t ignored = 0;

	while (flush(link, &wanted[1])) {
		link->listener.on_tick(link->listener.context);
		if (receive_one(link))
			continue;
		if (channel_is_closed(link->channel))
			return;
		poll(wanted, ARRAY_LENGTH(wanted), TICK_MS);
		eventfd_read(link->wake_fd, &ignored);
	}
}

static void set_channel(struct node_link *link, struct channel *channel)
{
	LOCK_SCOPE(&link->lock);

	channel_destroy(link->channel);
	link->channel = channel;
	pthread_cond_broadcast(&link->changed);
}

static void fail_questions(struct node_link *link, const struct error *reason)
{
	LOCK_SCOPE(&link->lock);

	questions_fail(&link->questions, reason);
	pthread_cond_broadcast(&link->changed);
}

/* Returns why the connection ended. */
static struct error *connect_and_converse(struct node_link *link)
{
	int fd = -1;

	TRY(link->transport.connect(link->transport.context, &fd));
	set_channel(link, channel_create(fd));
	converse(link);
	set_channel(link, NULL);

	struct error *reason = link->transport.disconnect(link->transport.context);

	fail_questions(link, reason);
	link->listener.on_lost(link->listener.context, reason);
	return reason;
}

static void *keep_connected(void *argument)
{
	struct node_link *link = argument;

	for (;;) {
		/* A node that dies as it starts must not be started in a tight loop. */
		int64_t next_try_ns = clock_monotonic_ns() + RECONNECT_INTERVAL_S * NS_PER_S;
		AUTO(error) struct error *reason = connect_and_converse(link);
		LOCK_SCOPE(&link->lock);

		if (!link->is_closing)
			log_error(reason);
		while (!link->is_closing && wait_for_change(link, next_try_ns))
			continue;
		if (link->is_closing)
			return NULL;
	}
}

static void release(struct node_link *link)
{
	fd_close(&link->wake_fd);
	pthread_cond_destroy(&link->changed);
	pthread_mutex_destroy(&link->lock);
	free(link);
}

struct error *node_link_create(const struct node_transport *transport,
			       const struct node_listener *listener, struct node_link **out)
{
	struct node_link *link = NEW(struct node_link);

	link->transport = *transport;
	link->listener = *listener;
	pthread_mutex_init(&link->lock, NULL);
	pthread_cond_init(&link->changed, NULL);
	link->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	*out = link;

	int code = link->wake_fd < 0 ? errno
				     : pthread_create(&link->thread, NULL, keep_connected, link);

	if (code == 0)
		return NULL;
	release(TAKE(*out));
	return error_from_errno(code, "Raise the limits on open files and processes (ulimit).",
				"Cannot start listening to a node");
}

void node_link_destroy(struct node_link *link)
{
	if (!link)
		return;
	pthread_mutex_lock(&link->lock);
	link->is_closing = true;
	pthread_cond_broadcast(&link->changed);
	pthread_mutex_unlock(&link->lock);
	eventfd_write(link->wake_fd, 1);
	pthread_join(link->thread, NULL);
	release(link);
}

bool node_link_is_connected(struct node_link *link)
{
	LOCK_SCOPE(&link->lock);

	return link->channel != NULL;
}

void node_link_send(struct node_link *link, json_t *order)
{
	LOCK_SCOPE(&link->lock);

	if (link->channel)
		post(link, order);
	else
		json_decref(order);
}

struct error *node_link_ask(struct node_link *link, json_t *message, json_t **result)
{
	int64_t deadline_ns = clock_monotonic_ns() + NODE_REPLY_TIMEOUT_S * NS_PER_S;
	struct question question;
	LOCK_SCOPE(&link->lock);

	while (!link->channel && wait_for_change(link, deadline_ns))
		continue;
	questions_add(&link->questions, &question, message);
	if (link->channel)
		post(link, TAKE(question.unsent));
	while (!question.reply && wait_for_change(link, deadline_ns))
		continue;
	return questions_conclude(&link->questions, &question, result);
}
