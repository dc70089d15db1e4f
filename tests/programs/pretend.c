/*
 * A library to preload into Perfboard, which makes the machine look like another. PRETEND is:
 *   pmu         hardware events exist; the kernel's task clock stands in for them
 *   mute-pmu    they count, but never interrupt
 *   no-pmu      they do not
 *   old-kernel  perf_event_open() refuses what Linux 4.18 does not know
 *   paranoid    it refuses everything, as at kernel.perf_event_paranoid=3
 *   no-stack-copies   it refuses only the events that copy the stack
 *   no-locked-memory  the events' buffers cannot be mapped
 *   bare-proc   /proc has no schedstat, io or children, as in a minimal kernel
 * If PRETEND_LOG names a file, it gets a line for each hardware event that is asked for.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	ARGUMENT_COUNT = 6
};

static int pretends(const char *what)
{
	const char *setting = getenv("PRETEND");

	return setting && strcmp(setting, what) == 0;
}

static void log_event(const struct perf_event_attr *attr, int cpu)
{
	const char *path = getenv("PRETEND_LOG");
	FILE *log = path && attr->type == PERF_TYPE_HARDWARE ? fopen(path, "ae") : NULL;

	if (!log)
		return;
	fprintf(log, "cpu %d pmu %d\n", cpu, (int)(attr->config >> PERF_PMU_TYPE_SHIFT));
	fclose(log);
}

/* Returns an errno, or zero to go on. */
static int adjust(struct perf_event_attr *attr)
{
	if (pretends("old-kernel") && (attr->build_id || attr->read_format >= PERF_FORMAT_LOST))
		return EINVAL;
	if (pretends("paranoid") || (pretends("no-stack-copies") && attr->sample_stack_user))
		return EACCES;
	if (attr->type == PERF_TYPE_HARDWARE && pretends("no-pmu"))
		return ENOENT;
	if (attr->type == PERF_TYPE_HARDWARE && pretends("mute-pmu"))
		attr->sample_period = 1ULL << 60;
	if (attr->type == PERF_TYPE_HARDWARE && (pretends("pmu") || pretends("mute-pmu"))) {
		attr->type = PERF_TYPE_SOFTWARE;
		attr->config = PERF_COUNT_SW_TASK_CLOCK;
	}
	return 0;
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	__typeof__(mmap) *real = (__typeof__(mmap) *)dlsym(RTLD_NEXT, "mmap");

	if (fd < 0 || !(flags & MAP_SHARED) || !(prot & PROT_WRITE) ||
	    !pretends("no-locked-memory"))
		return real(addr, len, prot, flags, fd, offset);
	errno = EPERM;
	return MAP_FAILED;
}

static int is_missing(const char *path)
{
	const char *name = strrchr(path, '/');

	if (!pretends("bare-proc") || strncmp(path, "/proc/", strlen("/proc/")) != 0)
		return 0;
	errno = ENOENT;
	return !strcmp(name, "/schedstat") || !strcmp(name, "/io") || !strcmp(name, "/children");
}

int access(const char *name, int type)
{
	return is_missing(name) ? -1 : faccessat(AT_FDCWD, name, type, 0);
}

int open(const char *file, int oflag, ...)
{
	va_list arguments;

	va_start(arguments, oflag);

	mode_t mode = va_arg(arguments, mode_t);

	va_end(arguments);
	return is_missing(file) ? -1 : openat(AT_FDCWD, file, oflag, mode);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's is reserved. */
long syscall(long number, ...)
{
	long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
	void *words[ARGUMENT_COUNT];
	va_list arguments;

	va_start(arguments, number);
	for (int i = 0; i < ARGUMENT_COUNT; i++)
		words[i] = va_arg(arguments, void *);
	va_end(arguments);

	if (number == SYS_perf_event_open)
		log_event(words[0], (int)(long)words[2]);

	int refusal = number == SYS_perf_event_open ? adjust(words[0]) : 0;

	if (!refusal)
		return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
	errno = refusal;
	return -1;
}
