#include "agent/perf/wakeup_tracepoint.h"

#include <sched.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/perf/access.h"
#include "agent/perf/tracefs.h"
#include "core/base/file.h"

#define FORMAT_PATH "events/sched/sched_wakeup/format"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE_INODE 0xeffffffcU

enum {
	FORMAT_LIMIT_BYTES = 64 * 1024
};

static uint64_t number_after(const char *text, const char *label)
{
	const char *found = text ? strstr(text, label) : NULL;

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

struct wakeup_tracepoint wakeup_tracepoint_parse(const char *format)
{
	uint32_t offset = (uint32_t)number_after(strstr(format, " pid;"), "offset:");

	return (struct wakeup_tracepoint){offset ? number_after(format, "\nID:") : 0, offset};
}

static bool is_in_first_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) != 0 ||
	       status.st_ino == FIRST_PID_NAMESPACE_INODE;
}

/* Root in a container may lack the capability, and a kernel that is locked down refuses it. */
static bool can_be_sampled(uint64_t id)
{
	struct perf_event_attr attr = perf_attr_create(PERF_TYPE_TRACEPOINT, id);

	attr.exclude_kernel = 0;
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_RAW;

	AUTO_FD int fd = perf_open(&attr, -1, sched_getcpu());

	return fd >= 0;
}

struct wakeup_tracepoint wakeup_tracepoint_find(void)
{
	AUTO(buffer) struct buffer format = {0};

	if (geteuid() != 0 || !is_in_first_pid_namespace())
		return (struct wakeup_tracepoint){0};

	AUTO_FD int fd = tracefs_open(FORMAT_PATH);

	error_destroy(file_read_fd(fd, FORMAT_PATH, FORMAT_LIMIT_BYTES, &format));

	struct wakeup_tracepoint found = wakeup_tracepoint_parse(buffer_text(&format));

	return found.id && can_be_sampled(found.id) ? found : (struct wakeup_tracepoint){0};
}
