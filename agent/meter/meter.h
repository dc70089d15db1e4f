/* Meters read the kernel's statistics while a run is recorded. They live in the supervisor. */
#pragma once

#include <sys/resource.h>

#include "agent/meter/meter_log.h"

struct meter;

/* Times are since the execution began, like the log's. */
struct meter_operations {
	/* At time zero of each execution. A launched program that has no delay is not released yet.
	 */
	void (*begin)(struct meter *meter, struct meter_log *log);

	/* At `due_ns`, or soon after. */
	void (*read)(struct meter *meter, struct meter_log *log);

	/* When the execution has ended, before what is left of its program is ended. */
	void (*end)(struct meter *meter, struct meter_log *log);

	void (*destroy)(struct meter *meter);

	/* May be NULL. A child of the supervisor has ended, and is about to be reaped. */
	void (*note_exit)(struct meter *meter, struct meter_log *log, pid_t pid,
			  const struct rusage *usage);
};

/* The first member of each kind of meter. */
struct meter {
	const struct meter_operations *operations;
	int64_t due_ns; /* which `begin` and `read` set */
};

/*
 * When to take the next reading. Intervals start at a quarter of a second and double as a run grows
 * long. All meters get the same moments, so that their readings line up and share a wake-up.
 */
int64_t meter_next_reading_ns(int64_t time_ns);

/*
 * A run's meters. All zeros is a set without any. They are read in order and begun in reverse, so
 * a slow one at the end of the list does not put the others' readings off their time.
 */
struct meter_set {
	VECTOR(struct meter *) meters; /* owned */
	struct meter_log log;
	int64_t step_ns; /* unless it is 0, meters are read only at its multiples */
	bool is_running;
};

void meter_set_begin(struct meter_set *set, uint32_t execution);

/* INT64_MAX if none is to be read. */
int64_t meter_set_due_ns(const struct meter_set *set);

/* Reads those that are due. */
void meter_set_advance(struct meter_set *set, int64_t time_ns);

/* These do nothing unless they have begun. */
void meter_set_note_exit(struct meter_set *set, int64_t time_ns, pid_t pid,
			 const struct rusage *usage);
void meter_set_end(struct meter_set *set, int64_t time_ns);

void meter_set_deinit(struct meter_set *set);
