/* What is needed to find a process's perf map, taken while it runs and good after it has ended. */
#pragma once

#include "agent/process/file_owner.h"
#include "core/base/buffer.h"

struct process_view {
	uint32_t pid;
	uint32_t own_pid; /* in its own namespace */
	int proc_fd;	  /* its folder in /proc, which never passes to another process; or -1 */
	int tmp_fd;	  /* its /tmp, or -1 */
	int root_fd;	  /* its root, if it is in a container; or -1 */
	int64_t started_unix_ns;
	struct file_owner owner;
};

/* A process that is gone already is taken to be like `parent`, or like this one for NULL. */
void process_view_init(struct process_view *view, uint32_t pid, const struct process_view *parent);
void process_view_deinit(struct process_view *view);

/* Closes its descriptors, once nothing more is to be read. */
void process_view_close(struct process_view *view);

/* Appends a file of its folder in /proc, such as "status". Nothing, once the process is gone. */
void process_view_read(const struct process_view *view, const char *name, struct buffer *out);

bool process_view_is_running(const struct process_view *view);

/* A path by which this process reaches PREFIX + its own id + SUFFIX in its /tmp. */
char *process_view_tmp_path(const struct process_view *view, const char *prefix,
			    const char *suffix);
