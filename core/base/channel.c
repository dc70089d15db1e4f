#include "core/base/channel.h"

#include <endian.h>
#include <errno.h>
#include <sys/socket.h>

#include "core/base/clock.h"
#include "core/base/cursor.h"
#include "core/base/memory.h"

enum {
	RECEIVE_STEP_BYTES = 256 * 1024
};

struct channel {
	int fd;
	struct buffer input;
	size_t input_taken;
	bool is_closed;
	struct buffer output;
	size_t output_sent;
};

json_t *message_header(const char *type)
{
	return json_pack("{s:s}", "type", type);
}

bool message_is(const struct message *message, const char *type)
{
	return text_equals(json_get_text(message->header, "type"), type);
}

void message_deinit(struct message *message)
{
	json_decref(TAKE(message->header));
	buffer_deinit(&message->payload);
}

struct channel *channel_create(int fd)
{
	struct channel *channel = NEW(struct channel);

	channel->fd = fd;
	return channel;
}

void channel_destroy(struct channel *channel)
{
	if (!channel)
		return;
	fd_close(&channel->fd);
	buffer_deinit(&channel->input);
	buffer_deinit(&channel->output);
	free(channel);
}

struct error *channel_socket_pair(int fds[2])
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) != 0)
		return error_from_errno(errno, "Raise the limit on open files (ulimit -n).",
					"Cannot create a socket pair");
	return NULL;
}

void message_encode(const json_t *header, const struct buffer *payload, struct buffer *out)
{
	AUTO_FREE char *text = json_dumps(header, JSON_COMPACT);
	size_t payload_size = payload ? payload->size : 0;
	uint32_t sizes[2] = {htole32((uint32_t)strlen(text)), htole32((uint32_t)payload_size)};

	buffer_append(out, sizes, sizeof(sizes));
	buffer_append_text(out, text);
	if (payload)
		buffer_append(out, payload->bytes, payload_size);
}

void channel_post(struct channel *channel, json_t *header, const struct buffer *payload)
{
	message_encode(header, payload, &channel->output);
	json_decref(header);
	channel_flush(channel);
}

size_t channel_flush(struct channel *channel)
{
	struct buffer *output = &channel->output;

	while (channel->output_sent < output->size) {
		size_t left = output->size - channel->output_sent;
		ssize_t sent = send(channel->fd, output->bytes + channel->output_sent, left,
				    MSG_DONTWAIT | MSG_NOSIGNAL);

		if (sent < 0 && errno == EAGAIN)
			break;
		if (sent >= 0 || errno != EINTR)
			channel->output_sent += sent < 0 ? left : (size_t)sent;
	}
	/* Moving the rest only when it is the smaller half keeps a long queue linear. */
	if (channel->output_sent * 2 >= output->size) {
		buffer_drop_front(output, channel->output_sent);
		channel->output_sent = 0;
	}
	return output->size - channel->output_sent;
}

void channel_drain(struct channel *channel)
{
	struct pollfd room = {.fd = channel->fd, .events = POLLOUT};

	while (channel_flush(channel))
		poll(&room, 1, -1);
}

struct pollfd channel_pollfd(const struct channel *channel)
{
	bool has_output = channel->output_sent < channel->output.size;

	return (struct pollfd){.fd = channel->fd, .events = has_output ? POLLIN | POLLOUT : POLLIN};
}

enum message_reading message_read(struct cursor *cursor, struct message *out)
{
	struct cursor rest = *cursor;
	uint32_t header_size = le32toh(cursor_u32(&rest));
	uint32_t payload_size = le32toh(cursor_u32(&rest));

	if (header_size > MESSAGE_HEADER_LIMIT_BYTES || payload_size > MESSAGE_PAYLOAD_LIMIT_BYTES)
		return MESSAGE_MALFORMED;

	const char *header_text = cursor_bytes(&rest, header_size);
	const char *payload = cursor_bytes(&rest, payload_size);

	if (rest.failed)
		return MESSAGE_CUT;

	AUTO_JSON json_t *header = json_loadb(header_text, header_size, 0, NULL);

	if (!json_get_text(header, "type"))
		return MESSAGE_MALFORMED;
	*out = (struct message){.header = TAKE(header)};
	buffer_append(&out->payload, payload, payload_size);
	*cursor = rest;
	return MESSAGE_WHOLE;
}

static bool take_buffered(struct channel *channel, struct message *out)
{
	struct cursor cursor = cursor_over(buffer_text(&channel->input) + channel->input_taken,
					   channel->input.size - channel->input_taken);
	enum message_reading reading = message_read(&cursor, out);

	channel->input_taken = channel->input.size - cursor.left;
	if (reading == MESSAGE_MALFORMED)
		channel->is_closed = true;
	return reading == MESSAGE_WHOLE;
}

/* Returns false if nothing was there to read. */
static bool read_more(struct channel *channel)
{
	struct buffer *input = &channel->input;

	buffer_drop_front(input, channel->input_taken);
	channel->input_taken = 0;

	char *room = buffer_reserve(input, RECEIVE_STEP_BYTES);
	ssize_t got = TEMP_FAILURE_RETRY(recv(channel->fd, room, RECEIVE_STEP_BYTES, MSG_DONTWAIT));

	if (got < 0 && errno == EAGAIN)
		return false;
	if (got <= 0)
		channel->is_closed = true;
	else
		buffer_set_size(input, input->size + (size_t)got);
	return true;
}

bool channel_receive(struct channel *channel, int timeout_ms, struct message *out)
{
	int64_t deadline_ns =
		timeout_ms < 0 ? INT64_MAX : clock_monotonic_ns() + timeout_ms * NS_PER_MS;
	struct pollfd input = {.fd = channel->fd, .events = POLLIN};

	while (!channel->is_closed) {
		if (take_buffered(channel, out))
			return true;
		if (channel->is_closed || read_more(channel))
			continue;

		int wait_ms = clock_timeout_ms(deadline_ns);

		if (wait_ms == 0)
			break;
		poll(&input, 1, wait_ms);
	}
	return false;
}

bool channel_is_closed(const struct channel *channel)
{
	return channel->is_closed;
}
