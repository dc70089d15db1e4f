#include "agent/remote/spool.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "agent/remote/state_folder.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "core/profile/node_protocol.h"

#define RUN_SUFFIX ".run"
#define OUTPUT_SUFFIX ".output"
#define NAME_FORMAT "%" PRId64 "_%" PRId64
#define OUTPUT_SAVE_INTERVAL_NS NS_PER_S

struct error *spool_list(const char *state_folder, struct run_keys *out)
{
	AUTO_FREE char *folder = path_join(state_folder, STATE_SPOOL);
	AUTO(text_list) struct text_list names = {0};

	TRY(file_list_directory(folder, &names));
	VECTOR_EACH(name, &names) {
		char *rest = NULL;
		struct run_key key = {.id = strtoll(*name, &rest, 10)};

		if (*rest == '_')
			key.stamp = strtoll(rest + 1, NULL, 10);

		AUTO_FREE char *proper = text_format(NAME_FORMAT RUN_SUFFIX, key.id, key.stamp);

		if (text_equals(*name, proper))
			VECTOR_PUSH(out, key);
	}
	return NULL;
}

static int64_t batch_start(const struct spool *spool, size_t index)
{
	return index ? spool->batch_ends.items[index - 1] : 0;
}

static int64_t batches_size(const struct spool *spool)
{
	return batch_start(spool, spool->batch_ends.count);
}

/* The header of the message at *offset, which moves past it; NULL unless that message is whole. */
static json_t *read_header(int fd, int64_t *offset)
{
	AUTO(buffer) struct buffer text = {0};
	uint32_t sizes[2];
	struct stat status;

	if (fstat(fd, &status) != 0 || pread(fd, sizes, sizeof(sizes), *offset) != sizeof(sizes))
		return NULL;

	int64_t start = *offset + (int64_t)sizeof(sizes);
	uint32_t size = le32toh(sizes[0]);
	int64_t end = start + size + le32toh(sizes[1]);

	if (size > MESSAGE_HEADER_LIMIT_BYTES || end > status.st_size ||
	    pread(fd, buffer_reserve(&text, size), size, start) != size)
		return NULL;
	*offset = end;
	return json_loadb(text.bytes, size, 0, NULL);
}

static void note_disk_failure(struct spool *spool)
{
	if (!spool->error)
		spool->error =
			error_from_errno(errno,
					 "Make room on that node's disk, or give its agent another "
					 "--state folder. Then run it again.",
					 "The agent cannot write %s" RUN_SUFFIX, spool->stem);
}

static void cut_after_batches(struct spool *spool)
{
	if (ftruncate(spool->fd, batches_size(spool)) != 0)
		note_disk_failure(spool);
}

static void read_messages(struct spool *spool)
{
	for (int64_t offset = 0;;) {
		AUTO(message) struct message message = {.header = read_header(spool->fd, &offset)};

		if (message_is(&message, NODE_FINISHED))
			message_encode(message.header, NULL, &spool->finished);
		if (!message_is(&message, NODE_BATCH))
			break;
		VECTOR_PUSH(&spool->batch_ends, offset);
	}
	if (!spool_is_finished(spool))
		cut_after_batches(spool);
}

static void read_output(struct spool *spool)
{
	AUTO_FREE char *path = text_format("%s" OUTPUT_SUFFIX, spool->stem);
	AUTO_FD int fd = file_open_regular(path);
	int64_t size = 0;
	AUTO_JSON json_t *header = read_header(fd, &size);
	AUTO(error) struct error *error =
		header ? file_read_fd(fd, path, (size_t)size, &spool->output) : NULL;

	if (error)
		buffer_deinit(&spool->output);
}

void spool_init(struct spool *spool, const char *state_folder, struct run_key key)
{
	AUTO_FREE char *folder = path_join(state_folder, STATE_SPOOL);
	char *stem = text_format("%s/" NAME_FORMAT, folder, key.id, key.stamp);
	AUTO_FREE char *path = text_format("%s" RUN_SUFFIX, stem);

	*spool = (struct spool){.key = key, .stem = stem};
	spool->fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
	if (spool->fd < 0) {
		note_disk_failure(spool);
		return;
	}
	file_sync_directory(folder);
	read_messages(spool);
	read_output(spool);
}

void spool_deinit(struct spool *spool)
{
	free(spool->stem);
	fd_close(&spool->fd);
	vector_deinit(&spool->batch_ends);
	buffer_deinit(&spool->progress);
	buffer_deinit(&spool->output);
	buffer_deinit(&spool->finished);
	error_destroy(spool->error);
}

static bool append(struct spool *spool, const struct buffer *framed)
{
	if (file_write_all(spool->fd, framed->bytes, framed->size))
		return true;
	note_disk_failure(spool);
	cut_after_batches(spool);
	return false;
}

static void add_batch(struct spool *spool, const struct message *batch)
{
	AUTO(buffer) struct buffer framed = {0};

	if (spool->error)
		return;
	message_encode(batch->header, &batch->payload, &framed);
	if (append(spool, &framed))
		VECTOR_PUSH(&spool->batch_ends, batches_size(spool) + (int64_t)framed.size);
}

/* It is in memory too, so a disk that is full loses it only if the agent also restarts. */
static void save_output(struct spool *spool, bool is_final)
{
	if (!spool->output_is_unsaved ||
	    (!is_final && clock_monotonic_ns() < spool->output_saved_ns + OUTPUT_SAVE_INTERVAL_NS))
		return;

	AUTO_FREE char *path = text_format("%s" OUTPUT_SUFFIX, spool->stem);

	error_destroy(state_file_write(path, &spool->output, is_final));
	spool->output_is_unsaved = false;
	spool->output_saved_ns = clock_monotonic_ns();
}

static void add_finished(struct spool *spool, json_t *header)
{
	save_output(spool, true);
	/* After a loss of power, `finished` must not vouch for batches that never reached the disk.
	 */
	if (fdatasync(spool->fd) != 0)
		note_disk_failure(spool);
	if (spool->error)
		json_object_set_new(header, "error", error_to_json(spool->error));
	message_encode(header, NULL, &spool->finished);
	if (append(spool, &spool->finished))
		fdatasync(spool->fd);
}

static void replace(struct buffer *framed, const struct message *message)
{
	buffer_deinit(framed);
	message_encode(message->header, &message->payload, framed);
}

void spool_add(struct spool *spool, struct message *report)
{
	if (spool_is_finished(spool))
		return;
	json_set_integer(report->header, "run", spool->key.id);
	if (message_is(report, NODE_BATCH)) {
		add_batch(spool, report);
	} else if (message_is(report, NODE_PROGRESS)) {
		replace(&spool->progress, report);
		spool->progress_is_unsent = true;
	} else if (message_is(report, NODE_OUTPUT)) {
		replace(&spool->output, report);
		spool->output_is_unsent = true;
		spool->output_is_unsaved = true;
	} else if (message_is(report, NODE_FINISHED)) {
		add_finished(spool, report->header);
	}
	save_output(spool, false);
}

json_t *failure_header(int64_t run_id, const struct error *reason)
{
	json_t *header = message_header(NODE_FINISHED);

	json_set_integer(header, "run", run_id);
	json_set_text(header, "ending", "none");
	json_object_set_new(header, "error", error_to_json(reason));
	return header;
}

void spool_fail(struct spool *spool, const struct error *reason)
{
	AUTO(message) struct message finished = {.header = failure_header(spool->key.id, reason)};

	spool_add(spool, &finished);
}

struct file_range spool_batches(const struct spool *spool, size_t first, int64_t limit, size_t *end)
{
	int64_t start = batch_start(spool, first);

	*end = first;
	while (*end < spool->batch_ends.count &&
	       (*end == first || spool->batch_ends.items[*end] - start <= limit))
		++*end;
	return (struct file_range){spool->fd, start, batch_start(spool, *end) - start};
}

void spool_remove_files(const struct spool *spool)
{
	/* The run's own file goes last, since it is by that one that the others are found. */
	static const char *const suffixes[] = {OUTPUT_SUFFIX ".new", OUTPUT_SUFFIX, RUN_SUFFIX};

	for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
		AUTO_FREE char *path = text_format("%s%s", spool->stem, suffixes[i]);

		unlink(path);
	}
}
