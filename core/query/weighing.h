/* The first step of every query: choosing samples, and adding up their weights for each stack. */
#pragma once

#include <math.h>

#include "core/profile/arrange.h"
#include "core/query/filter.h"
#include "core/query/query.h"

/* Sums are doubles, which are exact up to 2^53 (104 days in nanoseconds) and cannot overflow. */
struct amount {
	double value; /* in the metric's unit */
	size_t samples;
};

static inline void amount_add(struct amount *sum, struct amount part)
{
	sum->value += part.value;
	sum->samples += part.samples;
}

/* Turns samples into values of one metric. */
struct scale {
	const char *name;
	const char *unit;
	enum value_source source;
	uint32_t base; /* the metric that its samples carry; NO_INDEX in a run without metrics */
	double factor;
	bool rounds;	    /* each sample to whole nanoseconds, so that sums agree in any order */
	bool has_waits;	    /* whether the samples of `base` are waits */
	uint32_t plus_base; /* the metric of other samples that count too, or NO_INDEX */
	double plus_factor;
};

/* NO_INDEX for a metric that the profile lacks. */
uint32_t metric_find(const struct profile *profile, const char *name);

/* The first, unless an import names another. */
uint32_t metric_default(const struct profile *profile);

/* An index past the last metric gives a scale that takes no samples. */
struct scale scale_of_metric(const struct profile *profile, uint32_t metric);

static inline bool scale_takes(const struct scale *scale, const struct sample *sample)
{
	return sample->metric == scale->base || sample->metric == scale->plus_base;
}

/* Of a whole sample that the scale takes. */
static inline double scale_value(const struct scale *scale, const struct sample *sample)
{
	double factor = sample->metric == scale->base ? scale->factor : scale->plus_factor;
	double value = (double)sample->weight * factor;

	return scale->rounds ? rint(value) : value;
}

struct weighing {
	const struct profile
		*profile; /* the run, or what the selection made of it: see reshape.h */
	struct filter filter;
	struct scale scale;
	struct amount total;
	double idle_ns;	 /* idle waits that the filter takes, whether or not the total has them */
	double variance; /* of total.value, taking samples as independent events */
	struct amount *stacks; /* for each stack, the samples that have exactly that stack */
};

/* A weighing may be moved. Needs deinit even if it fails. */
struct error *weighing_init(struct weighing *weighing, const struct profile *profile,
			    const struct selection *selection);

/* The same without the sums, for a caller that goes through the samples itself. */
struct error *weighing_init_unsummed(struct weighing *weighing, const struct profile *profile,
				     const struct selection *selection);

void weighing_deinit(struct weighing *weighing);
DEFINE_AUTO_DEINIT(weighing)

/* Whether the sample is a wait that counts by the part of it that lies in the range. */
static inline bool weighing_is_span(const struct weighing *weighing, const struct sample *sample)
{
	return weighing->scale.has_waits && sample->metric == weighing->scale.base &&
	       wait_is_span(sample);
}

/* Whether the selection would take this sample if it included idle waits. */
static inline bool weighing_sees(const struct weighing *weighing, const struct sample *sample)
{
	const struct filter *filter = &weighing->filter;

	if (!weighing_is_span(weighing, sample))
		return scale_takes(&weighing->scale, sample) && filter_takes(filter, sample);
	return filter_overlap_ns(filter, sample->time_ns, sample->time_ns + sample->weight) > 0 &&
	       filter_fits(filter, sample);
}

/* The sample is one of the profile's, and no copy. */
static inline bool weighing_is_idle(const struct weighing *weighing, const struct sample *sample)
{
	return weighing->scale.has_waits &&
	       weighing->filter.waits->is_idle[sample - weighing->profile->samples.items];
}

static inline bool weighing_leaves_out(const struct weighing *weighing, const struct sample *sample)
{
	return weighing_is_idle(weighing, sample) && !weighing->filter.includes_idle;
}

/* Whether the selection takes this sample. */
static inline bool weighing_takes(const struct weighing *weighing, const struct sample *sample)
{
	if (!weighing->scale.has_waits)
		return scale_takes(&weighing->scale, sample) &&
		       filter_takes(&weighing->filter, sample);
	return weighing_sees(weighing, sample) && !weighing_leaves_out(weighing, sample);
}

/* What a sample that is taken adds. */
static inline double weighing_value(const struct weighing *weighing, const struct sample *sample)
{
	if (!weighing_is_span(weighing, sample))
		return scale_value(&weighing->scale, sample);
	return (double)filter_overlap_ns(&weighing->filter, sample->time_ns,
					 sample->time_ns + sample->weight);
}

/* The stack in `profile` of a sample that is taken. */
static inline uint32_t weighing_stack(const struct weighing *weighing, const struct sample *sample)
{
	const struct reshaped *reshaped = weighing->filter.reshaped;

	return reshaped ? reshaped->stack_of_recorded[sample->stack] : sample->stack;
}

/* The innermost frame of a stack's own location. */
static inline uint32_t stack_frame(const struct profile *profile, size_t stack)
{
	if (profile->call_table)
		return call_table_innermost(profile->call_table, stack).frame;
	return profile->locations.items[profile->stacks.items[stack].location].frame;
}

static inline const struct function *frame_function(const struct profile *profile, size_t frame)
{
	return &profile->functions.items[profile->frames.items[frame].function];
}

static inline const struct module *function_module(const struct profile *profile,
						   const struct function *function)
{
	return &profile->modules.items[function->module];
}

/* NULL for NO_INDEX. */
static inline const char *file_path(const struct profile *profile, uint32_t file)
{
	return file == NO_INDEX ? NULL : profile_string(profile, profile->files.items[file].path);
}
