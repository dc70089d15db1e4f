#include "agent/runtime/process_view.h"

#include <fcntl.h>
#include <string.h>

#include "agent/process/owned_path.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"

/* A process that is gone by the time its records are read started no longer ago than this. */
#define SHORT_LIFE_NS (5 * NS_PER_S)

enum {
	PROC_FILE_LIMIT_BYTES = 8 << 20,
	FIELDS_FROM_NAME_TO_START_TIME = 20
};

void process_view_read(const struct process_view *view, const char *name, struct buffer *out)
{
	AUTO_FD int fd = openat(view->proc_fd, name, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		error_destroy(file_read_fd(fd, name, PROC_FILE_LIMIT_BYTES, out));
}

static int64_t read_age_ns(const struct process_view *view)
{
	AUTO(buffer) struct buffer stat = {0};

	process_view_read(view, "stat", &stat);

	const char *field = strrchr(buffer_text(&stat), ')');

	for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START_TIME; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return SHORT_LIFE_NS;
	return clock_read_ns(CLOCK_BOOTTIME) -
	       strtoll(field, NULL, 10) * (NS_PER_S / sysconf(_SC_CLK_TCK));
}

/* The line has its id in each namespace, the innermost last. */
static uint32_t innermost_pid(const char *status, uint32_t pid)
{
	for (const char *next = status_field(status, "NSpid"); *next == '\t';) {
		char *end = NULL;

		pid = (uint32_t)strtoul(next + 1, &end, 10);
		next = end;
	}
	return pid;
}

/* In a namespace of its own, a process can make that a link to anywhere. */
static int open_its_tmp(const struct process_view *view)
{
	AUTO_FREE char *root = text_format("/proc/self/fd/%d/root", view->proc_fd);
	AUTO_FREE char *tmp = text_format("%s/tmp", root);

	return owned_path_open_folder(&view->owner, root, tmp);
}

void process_view_init(struct process_view *view, uint32_t pid, const struct process_view *parent)
{
	AUTO_FREE char *path = text_format("/proc/%u", pid);
	AUTO(buffer) struct buffer status = {0};

	*view = (struct process_view){.pid = pid};
	view->proc_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	process_view_read(view, "status", &status);
	view->own_pid = innermost_pid(buffer_text(&status), pid);
	view->root_fd =
		view->own_pid == pid ? -1 : openat(view->proc_fd, "root", O_PATH | O_CLOEXEC);
	view->started_unix_ns = clock_read_ns(CLOCK_REALTIME) - read_age_ns(view);
	if (!file_owner_from_status(&view->owner, buffer_text(&status)))
		view->owner =
			parent ? file_owner_copy(&parent->owner) : file_owner_of_this_process();
	view->tmp_fd = open_its_tmp(view);
	/* Under its id in a namespace, our /tmp could only have the map of some other process. */
	if (view->tmp_fd < 0 && parent)
		view->tmp_fd = fcntl(parent->tmp_fd, F_DUPFD_CLOEXEC, 0);
	else if (view->tmp_fd < 0 && view->own_pid == pid)
		view->tmp_fd = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

void process_view_close(struct process_view *view)
{
	fd_close(&view->proc_fd);
	fd_close(&view->tmp_fd);
	fd_close(&view->root_fd);
}

void process_view_deinit(struct process_view *view)
{
	process_view_close(view);
	file_owner_deinit(&view->owner);
}

bool process_view_is_running(const struct process_view *view)
{
	AUTO(buffer) struct buffer status = {0};

	process_view_read(view, "status", &status);
	return status.size && !text_starts_with(status_field(status.bytes, "State"), "\tZ");
}

char *process_view_tmp_path(const struct process_view *view, const char *prefix, const char *suffix)
{
	return text_format("/proc/self/fd/%d/%s%u%s", view->tmp_fd, prefix, view->own_pid, suffix);
}
