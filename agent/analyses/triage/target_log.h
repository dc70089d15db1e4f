/* Writes what is known of a target as series and counters, with what each leaves out. */
#pragma once

#include "agent/analyses/triage/target_watch.h"
#include "agent/meter/meter_log.h"

#define UNSEEN_NOTE "No process was there to be seen."

enum target_amount {
	/* The items of a `struct usage` come first. */
	AMOUNT_QUEUED = USAGE_COUNT,
	AMOUNT_VOLUNTARY_SWITCHES,
	AMOUNT_INVOLUNTARY_SWITCHES,
	AMOUNT_COUNT
};

/* A figure, and why it is not exact: `note` is NULL if it is, and else lives for ever. */
struct qualified {
	int64_t value;
	enum value_source source;
	const char *note;
};

/* A target at the end of an interval. Amounts are totals of the execution so far. */
struct target_reading {
	struct qualified amounts[AMOUNT_COUNT];
	struct interval_times times;
	struct qualified times_quality;
	struct target_levels levels;
	int64_t cpus;
};

/* All zeros is ready. */
struct target_log {
	int64_t time_ns; /* of the last reading */
	int64_t written[AMOUNT_COUNT];
	bool has_times[3][REASON_COUNT]; /* which series of struct interval_times exist */
};

/* At the start of an execution. */
void target_log_restart(struct target_log *target_log);

void target_log_write(struct target_log *target_log, struct meter_log *log,
		      const struct target_reading *reading);

/* `totals` may know more than the readings did. */
void target_log_write_counters(const struct target_log *target_log, struct meter_log *log,
			       const struct qualified totals[AMOUNT_COUNT], struct qualified peak);
