#include "agent/analyses/triage/task_files.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "core/base/text.h"

enum {
	/* An open file of /proc holds a page of the kernel's memory. */
	KEPT_LIMIT = 4096,
	/* The rest is for perf events. */
	DESCRIPTOR_SHARE = 8,
	READ_BYTES = 8192,
	/* The kernel gives a list a page at a time, so a shorter piece is the last. */
	LAST_PIECE_BELOW = 3072,
};

void task_files_init(struct task_files *files)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	*files = (struct task_files){.spare_descriptors = limit.rlim_cur / DESCRIPTOR_SHARE};
	if (files->spare_descriptors > KEPT_LIMIT)
		files->spare_descriptors = KEPT_LIMIT;
}

void task_files_deinit(struct task_files *files)
{
	buffer_deinit(&files->text);
}

static const char *read_whole(int fd, struct buffer *text)
{
	ssize_t size = 0;

	text->size = 0;
	do {
		size = pread(fd, buffer_reserve(text, READ_BYTES), READ_BYTES, (off_t)text->size);
		if (size < 0)
			return NULL;
		buffer_set_size(text, text->size + (size_t)size);
	} while (size >= LAST_PIECE_BELOW);
	return text->bytes;
}

const char *task_file_read(struct task_files *files, struct task_file *file, pid_t pid, pid_t tid,
			   const char *name)
{
	if (file->is_kept)
		return read_whole(file->fd, &files->text);

	AUTO_FREE char *path = tid ? text_format("/proc/%d/task/%d/%s", pid, tid, name)
				   : text_format("/proc/%d/%s", pid, name);
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *text = fd < 0 ? NULL : read_whole(fd, &files->text);

	if (text && files->spare_descriptors) {
		files->spare_descriptors--;
		*file = (struct task_file){true, fd_take(&fd)};
	}
	return text;
}

void task_file_close(struct task_files *files, struct task_file *file)
{
	if (!file->is_kept)
		return;
	close(file->fd);
	files->spare_descriptors++;
	file->is_kept = false;
}
