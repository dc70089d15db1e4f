#include "agent/analyses/wait/thread_probe.h"

#include <string.h>
#include <unistd.h>

#include "agent/process/process_stat.h"
#include "core/base/file.h"

enum {
	MOST_READS = 32
};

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
static int64_t read_delay_ns(uint32_t pid, uint32_t tid)
{
	AUTO_FREE char *text = read_thread_file(pid, tid, "schedstat");
	const char *delay = text ? strchr(text, ' ') : NULL;

	/* A kernel that has the file but keeps no figures gives zeros. */
	return delay && !text_equals(text, "0 0 0") ? strtoll(delay, NULL, 10) : -1;
}

bool thread_probe_has_delays(void)
{
	return read_delay_ns((uint32_t)getpid(), (uint32_t)gettid()) >= 0;
}

static int64_t unbooked_delay_ns(struct ledger_thread *thread)
{
	int64_t total_ns = read_delay_ns(thread->pid, thread->tid);

	if (!thread->has_delay_baseline)
		thread->delayed_ns = total_ns;
	if (total_ns >= 0)
		thread->unseen_wakeups = 0;
	thread->has_delay_baseline = total_ns >= 0;
	return total_ns - thread->delayed_ns;
}

void thread_probe_settle(struct ledger *ledger)
{
	size_t first = ledger->next_to_settle;
	int reads = 0;

	for (size_t i = first; i < first + ledger->threads.count; i++) {
		struct ledger_thread *thread = &ledger->threads.items[i % ledger->threads.count];
		bool lacks_baseline = !thread->has_delay_baseline && thread->delayed_ns >= 0;
		int64_t delay_ns = 0;

		if ((thread->held.count || lacks_baseline) && reads++ < MOST_READS) {
			delay_ns = unbooked_delay_ns(thread);
			ledger->next_to_settle = (i + 1) % ledger->threads.count;
		}
		ledger_settle(ledger, thread, delay_ns);
	}
}
