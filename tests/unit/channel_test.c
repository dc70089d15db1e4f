#include "core/base/channel.h"

#include <string.h>

#include "core/base/file.h"
#include "tests/unit/unit.h"

/* A message of type "a" with the payload "xy", as it is on the wire. */
static const char wire[] = "\x0c\0\0\0\x02\0\0\0{\"type\":\"a\"}xy";

/* A channel, and in *peer the bare other end. */
static struct channel *open_channel(int *peer)
{
	int fds[2];

	assert_succeeds(channel_socket_pair(fds));
	*peer = fds[1];
	return channel_create(fds[0]);
}

static void a_message_larger_than_the_socket_arrives_whole_and_in_order(void **state UNUSED)
{
	int peer = -1;
	AUTO(channel) struct channel *sender = open_channel(&peer);
	AUTO(channel) struct channel *receiver = channel_create(peer);
	AUTO(buffer) struct buffer payload = {0};
	AUTO(message) struct message first = {0};
	AUTO(message) struct message second = {0};

	for (uint32_t i = 0; i < 1000000; i++)
		buffer_append(&payload, &i, sizeof(i));
	channel_post(sender, message_header("large"), &payload);
	channel_post(sender, message_header("small"), NULL);
	assert_true(channel_pollfd(sender).events & POLLOUT);
	while (!channel_receive(receiver, 0, &first) && !channel_is_closed(receiver))
		channel_flush(sender);
	channel_drain(sender);

	assert_true(message_is(&first, "large"));
	assert_int_equal(first.payload.size, payload.size);
	assert_memory_equal(first.payload.bytes, payload.bytes, payload.size);
	assert_true(channel_receive(receiver, -1, &second));
	assert_true(message_is(&second, "small"));
	assert_int_equal(channel_pollfd(sender).events, POLLIN);
}

static void a_message_may_arrive_a_byte_at_a_time(void **state UNUSED)
{
	AUTO_FD int peer = -1;
	AUTO(channel) struct channel *channel = open_channel(&peer);
	AUTO(message) struct message message = {0};

	for (size_t i = 0; i < sizeof(wire) - 1; i++) {
		assert_false(channel_receive(channel, 1, &message));
		assert_true(file_write_all(peer, wire + i, 1));
	}
	assert_true(channel_receive(channel, 0, &message));
	assert_string_equal(buffer_text(&message.payload), "xy");
}

static void last_words_are_read_before_the_end(void **state UNUSED)
{
	int peer = -1;
	AUTO(channel) struct channel *channel = open_channel(&peer);
	AUTO(message) struct message message = {0};

	/* The peer dies with input that it never read. */
	channel_post(channel, message_header("unread"), NULL);
	assert_true(file_write_all(peer, wire, sizeof(wire) - 1));
	fd_close(&peer);
	channel_post(channel, message_header("dropped"), NULL);
	assert_int_equal(channel_flush(channel), 0);

	assert_true(channel_receive(channel, -1, &message));
	assert_false(channel_is_closed(channel));
	assert_false(channel_receive(channel, -1, &message));
	assert_true(channel_is_closed(channel));
}

static void malformed_input_closes_the_channel(void **state UNUSED)
{
	static const char inputs[][11] = {"\xff\xff\xff\xff\0\0\0\0{}",
					  "\x02\0\0\0\xff\xff\xff\xff{}", "\x02\0\0\0\0\0\0\0{}",
					  "\x02\0\0\0\0\0\0\0no"};

	for (size_t i = 0; i < ARRAY_LENGTH(inputs); i++) {
		AUTO_FD int peer = -1;
		AUTO(channel) struct channel *channel = open_channel(&peer);
		struct message message = {0};

		assert_true(file_write_all(peer, inputs[i], sizeof(inputs[i]) - 1));
		assert_false(channel_receive(channel, 0, &message));
		assert_true(channel_is_closed(channel));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_message_larger_than_the_socket_arrives_whole_and_in_order),
		cmocka_unit_test(a_message_may_arrive_a_byte_at_a_time),
		cmocka_unit_test(last_words_are_read_before_the_end),
		cmocka_unit_test(malformed_input_closes_the_channel),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
