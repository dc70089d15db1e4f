/* The converter and its parent, as two threads. */
#include <fcntl.h>
#include <pthread.h>

#include "agent/import/import.h"
#include "store/run_file.h"
#include "tests/fuzz/fuzz.h"

/* Queries take far longer than an import, and have a target of their own. */
enum {
	ASKED_ONE_IN = 16,
	ASKED_SAMPLE_LIMIT = 1000
};

struct receiver {
	int fd;
	const char *path;
	struct error *error;
};

static void *receive_batches(void *argument)
{
	struct receiver *receiver = argument;
	AUTO(channel) struct channel *channel = channel_create(receiver->fd);
	AUTO(run_writer) struct run_writer *writer = NULL;

	must_succeed(run_writer_create(receiver->path, RUN_SURVIVES_KILL, &writer));
	run_writer_limit_memory(writer, FUZZ_RUN_MEMORY_BYTES);
	while (!receiver->error && !channel_is_closed(channel)) {
		AUTO(message) struct message message = {0};

		if (channel_receive(channel, -1, &message))
			receiver->error = run_writer_append(writer, &message.payload);
	}
	return NULL;
}

static struct error *convert(const char *path, int channel_fd)
{
	AUTO(channel) struct channel *channel = channel_create(channel_fd);
	AUTO(binary_finder) struct binary_finder finder = {0};
	AUTO(imported_run) struct imported_run run = {0};
	AUTO(input) struct input input = {0};
	AUTO_JSON json_t *outcome = json_object();
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);

	elf_version(EV_CURRENT);
	imported_run_init(&run, &finder, channel);
	binary_finder_init(&finder, NULL, NULL, true);
	TRY(input_open(&input, fd, fuzz_folder()));
	return import_file(&input, false, &run, outcome);
}

void import_and_ask(const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *path = fuzz_fresh_path("given");
	AUTO_FREE char *run_path = fuzz_fresh_path("run");
	AUTO(profile) struct profile *profile = NULL;
	pthread_t thread;
	int fds[2];

	fuzz_write_file(path, bytes, size);
	must_succeed(channel_socket_pair(fds));

	struct receiver receiver = {fds[1], run_path};

	pthread_create(&thread, NULL, receive_batches, &receiver);

	AUTO(error) struct error *refusal = convert(path, fds[0]);

	pthread_join(thread, NULL);

	AUTO(error) struct error *error = receiver.error;

	if (refusal)
		return;
	if (!error)
		error = run_file_load_within(run_path, FUZZ_RUN_MEMORY_BYTES, &profile);
	/* What an importer has accepted may be too large, but never damaged. */
	if (error && error->kind != ERROR_TOO_LARGE)
		must_succeed(error);
	if (profile && profile->samples.count < ASKED_SAMPLE_LIMIT && size % ASKED_ONE_IN == 0)
		ask_everything(profile);
}
