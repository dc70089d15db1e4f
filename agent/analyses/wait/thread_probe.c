#include "agent/analyses/wait/thread_probe.h"

#include <string.h>
#include <unistd.h>

#include "agent/process/process_stat.h"
#include "core/base/file.h"

static char *read_thread_file(uint32_t pid, uint32_t tid, const char *name)
{
	AUTO_FREE char *path = text_format("/proc/%u/task/%u/%s", pid, tid, name);

	return file_read_setting(path);
}

enum thread_state thread_probe_state(uint32_t pid, uint32_t tid)
{
	AUTO_FREE char *text = read_thread_file(pid, tid, "stat");
	struct process_stat stat;

	if (!process_stat_parse(text, &stat) || stat.state == 'Z' || stat.state == 'X')
		return THREAD_UNSURE;
	return stat.state == 'R' ? THREAD_RUNNING : THREAD_BLOCKED;
}

/* The file has the time on a CPU, the time waiting for one, and the number of turns. */
int64_t thread_probe_delay_ns(uint32_t pid, uint32_t tid)
{
	AUTO_FREE char *text = read_thread_file(pid, tid, "schedstat");
	const char *delay = text ? strchr(text, ' ') : NULL;

	/* A kernel that has the file but keeps no figures gives zeros. */
	return delay && !text_equals(text, "0 0 0") ? strtoll(delay, NULL, 10) : -1;
}

bool thread_probe_has_delays(void)
{
	return thread_probe_delay_ns((uint32_t)getpid(), (uint32_t)gettid()) >= 0;
}
