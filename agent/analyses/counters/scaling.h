/* From what counters read to an event's count: scaling for multiplexing, and adding up. */
#pragma once

#include "core/profile/profile.h"

/* One event of one group, on a thread or a CPU. */
struct reading {
	bool is_open;
	double count;
	int64_t enabled_ns;   /* for how long it was to be counted */
	int64_t running_ns;   /* for how much of that it had a counter */
	int64_t elsewhere_ns; /* or its group had, on a type of core that lacks the event */
};

/* Adds the counter of another type of core, which was enabled over the same time. */
void reading_join(struct reading *reading, struct reading part);

struct reading reading_since(struct reading now, struct reading before);

/* Readings of separate threads or CPUs. All zeros is empty. */
struct count_tally {
	struct reading sum; /* its count is scaled up for each part */
	int64_t unseen_ns;  /* of the parts that never had a counter */
};

void count_tally_add(struct count_tally *tally, struct reading part);

struct count {
	enum value_source source;
	double value;
	double coverage;
	const char *note; /* static, or NULL */
};

/* It is unavailable, and never zero, if the event had no counter in all its time. */
struct count count_tally_result(const struct count_tally *tally);
struct count reading_count(struct reading reading);
