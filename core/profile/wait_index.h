/* What readers need to know of a run's waits, worked out once when it is loaded. */
#pragma once

#include "core/profile/profile.h"
#include "core/profile/waiting.h"

/* The reason that readers give to samples of time on a CPU. It is in no run file. */
#define RUNNING_REASON "running"

/* The time in idle waits, as a figure of repeats, trends and comparisons. */
#define IDLE_TIME_NAME "idle-time"

/* A set of labels, read. Texts are strings of the profile, and 0 where there is no such label. */
struct wait_labels {
	uint32_t reason; /* enum wait_reason: unknown without the label, other for a new name */
	uint32_t syscall;
	uint32_t lock;
};

struct wait_index {
	uint32_t metric;	    /* the one whose samples are waits */
	struct wait_labels *labels; /* for no labels, and then for each set */
	bool *is_idle;		    /* for each sample; see idle_waits.h */
};

/* Reads a reason's label, which may be NULL. */
enum wait_reason wait_reason_named(const char *name);

/* The metric whose samples are spans of waiting, or NO_INDEX. */
uint32_t profile_wait_metric(const struct profile *profile);

/* NULL for a run without that metric. */
struct wait_index *wait_index_create(const struct profile *profile);
void wait_index_destroy(struct wait_index *index);
DEFINE_AUTO_DESTROY(wait_index)

/* The profile's own index, or NULL. If it is not arranged, one is made and also left in *owned. */
const struct wait_index *profile_wait_index(const struct profile *profile,
					    struct wait_index **owned);

static inline const struct wait_labels *wait_labels_of(const struct wait_index *index,
						       const struct sample *sample)
{
	/* NO_INDEX wraps around to the first. */
	return &index->labels[(uint32_t)(sample->labels + 1)];
}

/* Whether a wait has a place in time. One without is taken whole or not at all. */
static inline bool wait_is_span(const struct sample *sample)
{
	return sample->time_ns >= 0 && sample->weight > 0 &&
	       sample->weight <= INT64_MAX - sample->time_ns;
}

/* The same for a row of thread times. */
static inline bool thread_time_is_span(const struct thread_time *row)
{
	return row->from_ns >= 0 && row->to_ns > row->from_ns;
}

/* The part of such a row for which records were lost. */
double thread_time_unknown_ns(const struct thread_time *row);
