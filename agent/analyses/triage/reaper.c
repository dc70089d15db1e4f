#include "agent/analyses/triage/reaper.h"

#include <string.h>

void reaper_add(struct reaper *reaper, const struct rusage *rusage)
{
	usage_add_rusage(&reaper->usage, rusage);
	reaper->voluntary_switches += rusage->ru_nvcsw;
	reaper->involuntary_switches += rusage->ru_nivcsw;
	if (rusage->ru_maxrss * 1024 > reaper->peak_bytes)
		reaper->peak_bytes = rusage->ru_maxrss * 1024;
	reaper->has_new_io = true;
}

/* Returns the size of the text, or 0. */
static size_t read_own_io(struct task_files *files, pid_t tid, struct usage *usage)
{
	struct task_file file = {0};
	const char *text = task_file_read(files, &file, getpid(), tid, "io");

	task_file_close(files, &file);
	return usage_set_from_io(usage, text) ? strlen(text) : 0;
}

/*
 * Only root may open a zombie's figures, but they are added to its parent's. So they are what this
 * process has beyond its only thread.
 */
void reaper_read_io(struct reaper *reaper, struct task_files *files)
{
	struct usage whole = {0};
	struct usage thread = {0};
	size_t size = read_own_io(files, 0, &whole);

	reaper->has_new_io = false;
	reaper->is_io_closed = !size || !read_own_io(files, getpid(), &thread);
	if (reaper->is_io_closed)
		return;
	whole.of[USAGE_READ_CALLS]++;
	whole.of[USAGE_READ_CALL_BYTES] += (int64_t)size;
	for (int item = USAGE_FIRST_IO; item < USAGE_COUNT; item++)
		reaper->usage.of[item] = whole.of[item] - thread.of[item];
}
