/* The small files of processes and threads in /proc, kept open while there are descriptors. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "core/base/buffer.h"

/* All zeros is one that is not open. */
struct task_file {
	bool is_kept;
	int fd;
};

/* What all such files share. */
struct task_files {
	struct buffer text;
	size_t spare_descriptors;
};

void task_files_init(struct task_files *files);
void task_files_deinit(struct task_files *files);

/*
 * The text of a thread's file, or of the process's if `tid` is 0. It holds until the next call.
 * NULL if it cannot be read. A kept file is never that of a later task with the same id.
 */
const char *task_file_read(struct task_files *files, struct task_file *file, pid_t pid, pid_t tid,
			   const char *name);

void task_file_close(struct task_files *files, struct task_file *file);
