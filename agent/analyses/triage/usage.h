/* The totals that the kernel keeps for a whole process, and adds to its parent's at its end. */
#pragma once

#include <sys/resource.h>

#include "agent/process/process_stat.h"

enum usage_item {
	USAGE_CPU, /* finer than the two below, which step by clock ticks and give only the ratio */
	USAGE_USER,
	USAGE_SYSTEM,
	USAGE_MINOR_FAULTS,
	USAGE_MAJOR_FAULTS,

	/* Only those who may inspect a process can read these. */
	USAGE_READ_BYTES,
	USAGE_WRITE_BYTES,
	USAGE_READ_CALLS,
	USAGE_WRITE_CALLS,
	USAGE_READ_CALL_BYTES,
	USAGE_WRITE_CALL_BYTES,
	USAGE_COUNT,
	USAGE_FIRST_IO = USAGE_READ_BYTES
};

struct usage {
	int64_t of[USAGE_COUNT];
};

/* `own_cpu_ns` is by the process's CPU clock, which leaves out its children. */
void usage_set_from_stat(struct usage *usage, const struct process_stat *stat, int64_t own_cpu_ns);

/* From the text of /proc/PID/io. Returns false, and sets nothing, for NULL or any other text. */
bool usage_set_from_io(struct usage *usage, const char *text);

/* Adds the times and the faults. */
void usage_add_rusage(struct usage *usage, const struct rusage *rusage);

/* A `sign` of -1 subtracts. */
void usage_add(struct usage *usage, const struct usage *other, int sign);

/* How much of the CPU time was in user mode. */
int64_t usage_user_ns(const struct usage *usage);
