/* A selection, checked against one run and made ready for asking about each sample. */
#pragma once

#include "core/query/groupings.h"
#include "core/query/reshape.h"
#include "core/query/selection.h"

struct filter {
	const struct profile *run;
	struct reshaped *reshaped; /* NULL if stacks stay as they were recorded */
	bool takes_all;

	uint32_t execution; /* NO_INDEX for all */
	int64_t from_ns;
	int64_t to_ns;

	/* What is taken, by member or by recorded stack. NULL takes all. */
	bool *threads;
	bool *cpus;
	bool *stacks;
};

/* Needs deinit even if it fails. */
struct error *filter_init(struct filter *filter, const struct profile *run,
			  const struct selection *selection);
void filter_deinit(struct filter *filter);
DEFINE_AUTO_DEINIT(filter)

static inline bool filter_takes(const struct filter *filter, const struct sample *sample)
{
	if (filter->takes_all)
		return true;
	return sample->time_ns >= filter->from_ns && sample->time_ns < filter->to_ns &&
	       (filter->execution == NO_INDEX || sample->execution == filter->execution) &&
	       (!filter->threads || filter->threads[thread_member(filter->run, sample)]) &&
	       (!filter->cpus || filter->cpus[cpu_member(sample)]) &&
	       (!filter->stacks || filter->stacks[sample->stack]);
}

/* For each stack, whether it holds any of the flagged functions. The caller frees it. */
bool *stacks_holding(const struct profile *profile, const bool *functions);
