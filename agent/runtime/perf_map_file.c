#include "agent/runtime/perf_map_file.h"

#include <fcntl.h>
#include <string.h>

#include "agent/process/file_permission.h"
#include "core/base/clock.h"
#include "core/base/text.h"

/* Files are stamped by a clock that moves in ticks. */
#define FILE_CLOCK_SLACK_NS (20 * NS_PER_MS)

enum {
	TAIL_BYTES = 128,
	READ_BYTES = 64 * 1024,
	LINE_LIMIT_BYTES = 64 * 1024
};

void perf_map_file_init(struct perf_map_file *file)
{
	*file = (struct perf_map_file){.fd = -1};
}

static int64_t modified_ns(const struct stat *status)
{
	return status->st_mtim.tv_sec * NS_PER_S + status->st_mtim.tv_nsec;
}

static void read_tail(const struct perf_map_file *file, struct buffer *out)
{
	off_t size = file->offset < TAIL_BYTES ? file->offset : TAIL_BYTES;

	buffer_set_size(out, 0);

	ssize_t got =
		pread(file->fd, buffer_reserve(out, TAIL_BYTES), (size_t)size, file->offset - size);

	buffer_set_size(out, got > 0 ? (size_t)got : 0);
}

static bool has_only_grown(const struct perf_map_file *file)
{
	AUTO(buffer) struct buffer tail = {0};

	read_tail(file, &tail);
	return tail.size == file->tail.size &&
	       memcmp(buffer_text(&tail), buffer_text(&file->tail), tail.size) == 0;
}

static void start_over(struct perf_map_file *file)
{
	file->offset = 0;
	buffer_deinit(&file->tail);
	buffer_deinit(&file->line);
}

/* One that is open stays so when it is deleted, as its process may go on writing to it. */
static void open_if_new(struct perf_map_file *file, const struct process_view *process)
{
	AUTO_FREE char *path = process_view_tmp_path(process, "perf-", ".map");
	struct stat status;

	if (lstat(path, &status) != 0 || (file->fd >= 0 && status.st_ino == file->seen.st_ino))
		return;
	fd_close(&file->fd);
	start_over(file);
	file->seen = (struct stat){0};
	if (S_ISREG(status.st_mode))
		file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (!file_permits(file->fd, &process->owner, R_OK))
		fd_close(&file->fd);
	if (file->fd < 0)
		file->state = PERF_MAP_UNREADABLE;
}

static void end_line(struct perf_map_file *file, struct perf_map *map)
{
	if (file->line.size && file->line.size <= LINE_LIMIT_BYTES)
		perf_map_add_line(map, file->line.bytes);
	buffer_set_size(&file->line, 0);
}

static void add_text(struct perf_map_file *file, const char *text, size_t size,
		     struct perf_map *map)
{
	for (const char *end = text + size; text < end;) {
		const char *line_end = memchr(text, '\n', (size_t)(end - text));

		if (file->line.size <= LINE_LIMIT_BYTES)
			buffer_append(&file->line, text,
				      (size_t)((line_end ? line_end : end) - text));
		if (!line_end)
			return;
		end_line(file, map);
		text = line_end + 1;
	}
}

static enum perf_map_state read_rest(struct perf_map_file *file, struct perf_map *map)
{
	AUTO(buffer) struct buffer piece = {0};
	char *bytes = buffer_reserve(&piece, READ_BYTES);

	while (file->offset < file->seen.st_size) {
		if (file->total_bytes + (size_t)(file->seen.st_size - file->offset) >
		    (size_t)PERF_MAP_LIMIT_MB << 20)
			return PERF_MAP_TOO_LARGE;

		ssize_t got = pread(file->fd, bytes, READ_BYTES, file->offset);

		if (got <= 0)
			break;
		add_text(file, bytes, (size_t)got, map);
		file->offset += got;
		file->total_bytes += (size_t)got;
	}
	return PERF_MAP_READ;
}

void perf_map_file_read(struct perf_map_file *file, const struct process_view *process,
			bool is_snapshot, struct perf_map *map)
{
	struct stat status;

	open_if_new(file, process);
	if (file->fd < 0 || fstat(file->fd, &status) != 0 ||
	    (status.st_size == file->seen.st_size &&
	     modified_ns(&status) == modified_ns(&file->seen)))
		return;
	file->seen = status;
	if (is_snapshot || !has_only_grown(file))
		start_over(file);
	if (status.st_uid != process->owner.uid && status.st_uid != 0) {
		file->state = PERF_MAP_FOREIGN;
	} else if (modified_ns(&status) + FILE_CLOCK_SLACK_NS < process->started_unix_ns) {
		/* Some runtimes append to whatever they find. */
		file->state = PERF_MAP_STALE;
		file->offset = status.st_size;
	} else {
		file->state = read_rest(file, map);
	}
	read_tail(file, &file->tail);
}

void perf_map_file_take_last_line(struct perf_map_file *file, struct perf_map *map)
{
	end_line(file, map);
}

void perf_map_file_deinit(struct perf_map_file *file)
{
	fd_close(&file->fd);
	start_over(file);
}
