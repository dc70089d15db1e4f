#include "agent/supervisor/output_capture.h"

#include <errno.h>
#include <fcntl.h>

#include "core/profile/node_protocol.h"

enum {
	/* The most that an ordinary user may ask for. A large pipe seldom makes the program wait.
	 */
	PIPE_BYTES = 1024 * 1024
};

struct error *output_capture_open(struct output_capture *capture, const struct account *owner,
				  int *write_fd)
{
	int fds[2];

	if (pipe2(fds, O_CLOEXEC) != 0)
		return error_from_errno(errno, "Raise the limit on open files (ulimit -n).",
					"Cannot create a pipe");
	capture->fd = fds[0];
	*write_fd = fds[1];
	fcntl(capture->fd, F_SETFL, O_NONBLOCK);
	fcntl(capture->fd, F_SETPIPE_SZ, PIPE_BYTES);
	/* Only its owner can open it again by name, as /dev/stdout. */
	if (owner->uid != geteuid() && fchown(*write_fd, owner->uid, owner->gid) != 0)
		return error_from_errno(errno, "Start Perfboard as root, with CAP_CHOWN.",
					"Cannot give the output pipe to %s", owner->name);
	return NULL;
}

static void trim_tail(struct output_capture *capture)
{
	struct buffer *tail = &capture->tail;
	size_t room = OUTPUT_HEAD_BYTES - capture->head.size;
	size_t moved = tail->size < room ? tail->size : room;

	buffer_append(&capture->head, tail->bytes, moved);
	buffer_drop_front(tail, moved);
	if (tail->size > OUTPUT_TAIL_BYTES)
		buffer_drop_front(tail, tail->size - OUTPUT_TAIL_BYTES);
}

void output_capture_read(struct output_capture *capture)
{
	if (capture->fd < 0)
		return;

	ssize_t got = read(capture->fd, buffer_reserve(&capture->tail, PIPE_BYTES), PIPE_BYTES);

	if (got == 0)
		fd_close(&capture->fd);
	if (got <= 0)
		return;
	capture->total_bytes += (uint64_t)got;
	buffer_set_size(&capture->tail, capture->tail.size + (size_t)got);
	trim_tail(capture);
}

void output_capture_post(struct output_capture *capture, struct channel *channel)
{
	AUTO(buffer) struct buffer both = {0};

	if (capture->total_bytes == capture->posted_bytes)
		return;

	json_t *header = message_header(NODE_OUTPUT);

	json_set_integer(header, "total_bytes", (int64_t)capture->total_bytes);
	json_set_integer(header, "head_bytes", (int64_t)capture->head.size);
	buffer_append(&both, capture->head.bytes, capture->head.size);
	buffer_append(&both, capture->tail.bytes, capture->tail.size);
	channel_post(channel, header, &both);
	capture->posted_bytes = capture->total_bytes;
}

void output_capture_deinit(struct output_capture *capture)
{
	fd_close(&capture->fd);
	buffer_deinit(&capture->head);
	buffer_deinit(&capture->tail);
}
