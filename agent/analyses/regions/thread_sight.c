#include "agent/analyses/regions/thread_sight.h"

#include <signal.h>

#include "agent/meter/statistics_file.h"
#include "agent/process/process_stat.h"
#include "agent/waiting/blocked_thread.h"
#include "core/base/clock.h"
#include "core/base/file.h"

static char *read_file(uint32_t pid, uint32_t tid, const char *name)
{
	AUTO_FREE char *path = text_format("/proc/%u/task/%u/%s", pid, tid, name);

	return file_read_setting(path);
}

static void read_switches(uint32_t pid, uint32_t tid, struct thread_sight *sight)
{
	AUTO_FREE char *status = read_file(pid, tid, "status");
	int64_t voluntary = statistics_number(status, "voluntary_ctxt_switches");
	int64_t involuntary = statistics_number(status, "nonvoluntary_ctxt_switches");

	sight->has_switches = voluntary >= 0 && involuntary >= 0;
	sight->stamp.counts[STAMP_VOLUNTARY_SWITCHES] = (uint32_t)voluntary;
	sight->stamp.counts[STAMP_INVOLUNTARY_SWITCHES] = (uint32_t)involuntary;
}

/* Where they are compiled in but off, they are all zeros. */
static void read_books(uint32_t pid, uint32_t tid, struct thread_sight *sight)
{
	AUTO_FREE char *text = read_file(pid, tid, "schedstat");
	int64_t books[2];

	if (statistics_columns(text, books, ARRAY_LENGTH(books)) < ARRAY_LENGTH(books) || !books[0])
		return;
	sight->stamp.cpu_ns = books[0];
	sight->queued_ns = books[1];
}

enum sight_outcome thread_sight_take(uint32_t pid, uint32_t tid, unsigned details,
				     struct thread_sight *out)
{
	AUTO_FREE char *text = read_file(pid, tid, "stat");
	struct process_stat stat;
	struct blocked_thread blocked;

	if (!process_stat_parse(text, &stat))
		return SIGHT_MISSED;
	if (stat.state == 'Z' || stat.state == 'X')
		return SIGHT_OF_CORPSE;
	/* A thread's file has its whole process's children. */
	*out = (struct thread_sight){
		.stamp.cpu_ns = stat.times.user_ns + stat.times.system_ns -
				stat.children_times.user_ns - stat.children_times.system_ns,
		.stamp.counts = {(uint32_t)(stat.minor_faults - stat.children_minor_faults),
				 (uint32_t)(stat.major_faults - stat.children_major_faults)},
		.queued_ns = -1,
		.is_blocked = stat.state != 'R',
		.reason = REASON_UNKNOWN,
	};
	if (out->is_blocked && (details & SIGHT_OF_REASON)) {
		out->is_blocked = blocked_thread_read(pid, tid, &blocked);
		if (out->is_blocked)
			out->reason = blocked.cause.reason;
	}
	if (details & SIGHT_OF_SWITCHES)
		read_switches(pid, tid, out);
	read_books(pid, tid, out);
	out->stamp.time_ns = clock_monotonic_ns();
	return SIGHT_TAKEN;
}

bool thread_is_gone(uint32_t pid, uint32_t tid)
{
	return tgkill((pid_t)pid, (pid_t)tid, 0) != 0 && errno != EPERM;
}
