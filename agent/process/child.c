#include "agent/process/child.h"

#include <errno.h>

struct error *child_start(struct child *child, void (*run)(int channel_fd, const void *argument),
			  const void *argument)
{
	int fds[2];

	TRY(channel_socket_pair(fds));

	pid_t pid = fork();
	int code = errno;

	if (pid == 0) {
		close(fds[0]);
		run(fds[1], argument);
		_exit(EXIT_SUCCESS);
	}
	close(fds[1]);
	if (pid < 0) {
		close(fds[0]);
		return error_from_errno(code, "Raise the limit on processes (ulimit -u).",
					"Cannot start a process");
	}
	*child = (struct child){pid, channel_create(fds[0])};
	return NULL;
}

void child_send_last(struct channel *channel, json_t *header, struct error *error)
{
	if (error)
		json_object_set_new(header, "error", error_to_json(error));
	error_destroy(error);
	channel_post(channel, header, NULL);
	channel_drain(channel);
}

struct error *message_error(const struct message *message)
{
	const json_t *error = json_object_get(message->header, "error");

	return error ? error_from_json(error) : NULL;
}
