/* The events that a task samples by name, beside the clock of CPU time, fitted to this machine. */
#pragma once

#include "agent/perf/event_names.h"
#include "agent/perf/ring_set.h"

struct sampled_event {
	char *name;		  /* of its metric */
	struct named_event named; /* with the encodings that open, each at its best precision */
	enum sampling_range range;

	/* Software events come in bursts, which a frequency would follow only afterwards. */
	bool takes_each;
	bool is_of_kernel; /* it always strikes there, so it is put down to the program's call */
	bool is_of_memory; /* its samples have an address, a data source and a latency */
	bool lacks_cores;  /* of a hybrid CPU, some kind cannot count it */
};

/* All zeros has none. */
struct sampled_events {
	struct sampled_event *items;
	size_t count;
	size_t capacity;

	bool has_timer;	    /* the task names the CPU timer */
	size_t clock_place; /* how many of their metrics come before that of CPU time */

	/* For those of which each occurrence is taken: see occurrences.h. */
	uint32_t stack_bytes;
	uint32_t spare_period;

	struct event_catalog catalog;
};

/* What a task may sample, and where. */
struct event_venue {
	const char *pmu_directory;
	int (*try_open)(struct perf_event_attr *attr); /* gives 0 or an errno */
	struct perf_abilities abilities;
	enum sampling_range range;
	uint64_t frequency_hz;
	bool may_see_others; /* than its own account's processes */
};

/* Opens the event on this process, and closes it again. */
int sampled_event_try_open(struct perf_event_attr *attr);

/*
 * `definitions` is the run's fact `metrics`. An event that it has `chosen` must be available. A
 * metric that lacks one is left out with a warning, unless nothing would be left to sample.
 */
struct error *sampled_events_choose(struct sampled_events *events, const json_t *definitions,
				    const struct event_venue *venue, json_t *warnings);
void sampled_events_deinit(struct sampled_events *events);
DEFINE_AUTO_DEINIT(sampled_events)

/* Which event it is and how often it is sampled, but not what a sample holds. */
struct perf_event_attr sampled_event_attr(const struct sampled_event *event,
					  const struct event_encoding *encoding,
					  uint64_t frequency_hz);

bool sampled_events_need_counters(const struct sampled_events *events);

/* Or NO_INDEX. */
uint32_t sampled_events_first_taken_each(const struct sampled_events *events);
