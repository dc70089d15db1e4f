/* A selection, checked against one run and made ready for asking about each sample. */
#pragma once

#include <sys/param.h>

#include "core/query/groupings.h"
#include "core/query/reshape.h"
#include "core/query/selection.h"

struct filter {
	const struct profile *run;
	struct reshaped *reshaped; /* NULL if stacks stay as they were recorded */
	bool takes_all;		   /* but for idle waits */

	const struct wait_index *waits; /* NULL in a run without any */
	struct wait_index *owned_waits;
	uint32_t wait_metric; /* or NO_INDEX */
	bool includes_idle;

	uint32_t execution; /* NO_INDEX for all */
	int64_t from_ns;
	int64_t to_ns;
	uint32_t region;	/* string: its name, or 0 for none. `labels` is narrowed to it */
	bool has_chosen_labels; /* besides that */

	/* What is taken, by member or by recorded stack. NULL takes all. */
	bool *threads;
	bool *cpus;
	bool *labels;
	bool *stacks;
};

/* Needs deinit even if it fails. */
struct error *filter_init(struct filter *filter, const struct profile *run,
			  const struct selection *selection);
void filter_deinit(struct filter *filter);
DEFINE_AUTO_DEINIT(filter)

/* NULL without one. */
static inline const char *filter_region_name(const struct filter *filter)
{
	return filter->region ? profile_string(filter->run, filter->region) : NULL;
}

static inline bool filter_has_range(const struct filter *filter)
{
	return filter->from_ns != INT64_MIN;
}

/* How much of a span lies in the range. Its times are not negative. */
static inline int64_t filter_overlap_ns(const struct filter *filter, int64_t from_ns, int64_t to_ns)
{
	return MAX(0, MIN(to_ns, filter->to_ns) - MAX(from_ns, filter->from_ns));
}

/* Whether it takes the sample, whatever its time. */
static inline bool filter_fits(const struct filter *filter, const struct sample *sample)
{
	return (filter->execution == NO_INDEX || sample->execution == filter->execution) &&
	       (!filter->threads || filter->threads[thread_member(filter->run, sample)]) &&
	       (!filter->cpus || filter->cpus[cpu_member(sample)]) &&
	       (!filter->stacks || filter->stacks[sample->stack]) &&
	       (!filter->labels || filter->labels[label_member(sample, filter->wait_metric)]);
}

/* For a sample that is a point in time. */
static inline bool filter_takes(const struct filter *filter, const struct sample *sample)
{
	if (filter->takes_all)
		return true;
	return sample->time_ns >= filter->from_ns && sample->time_ns < filter->to_ns &&
	       filter_fits(filter, sample);
}

/* For each stack, whether it holds any of the flagged functions. The caller frees it. */
bool *stacks_holding(const struct profile *profile, const bool *functions);
