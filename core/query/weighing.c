#include "core/query/weighing.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/profile/arrange.h"

uint32_t metric_find(const struct profile *profile, const char *name)
{
	for (uint32_t i = 0; i < profile->metrics.count; i++) {
		if (text_equals(profile_string(profile, profile->metrics.items[i].name), name))
			return i;
	}
	return NO_INDEX;
}

uint32_t metric_default(const struct profile *profile)
{
	const json_t *recording = json_object_get(profile->facts, "recording");
	uint32_t metric = metric_find(profile, json_get_text(recording, "default_metric"));

	return metric == NO_INDEX ? 0 : metric;
}

struct scale scale_of_metric(const struct profile *profile, uint32_t metric)
{
	if (metric >= profile->metrics.count)
		return (struct scale){CPU_TIME_METRIC, "ns", SOURCE_UNAVAILABLE,
				      NO_INDEX,	       1,    .plus_base = NO_INDEX};

	const struct metric *row = &profile->metrics.items[metric];
	const char *unit = profile_string(profile, row->unit);
	const struct metric *plus = row->plus > metric ? &profile->metrics.items[row->plus] : NULL;

	return (struct scale){
		.name = profile_string(profile, row->name),
		.unit = unit,
		.source = row->source,
		.base = row->base,
		.factor = row->scale,
		.rounds =
			(row->scale != 1 || (plus && plus->scale != 1)) && text_equals(unit, "ns"),
		.has_waits = row->base == profile_wait_metric(profile) && row->scale == 1,
		.plus_base = plus && plus->base != row->base ? plus->base : NO_INDEX,
		.plus_factor = plus ? plus->scale : 0,
	};
}

/* Its remedy lists the metrics that the run has. */
static struct error *metric_unknown(const struct profile *profile, const char *name)
{
	struct error *error = error_create(ERROR_INVALID, "It has no metrics yet.",
					   "The run has no metric \"%s\"", name);
	AUTO(buffer) struct buffer choices = {0};

	VECTOR_EACH(metric, &profile->metrics)
		buffer_format(&choices, "%s%s", choices.size ? ", " : "",
			      profile_string(profile, metric->name));
	if (choices.size)
		error = error_with_remedy(error, "Choose one of: %s.", choices.bytes);
	return error_with_field(error, "metric");
}

static inline void fetch_ahead(const struct weighing *weighing, const struct sample *sample)
{
	const struct filter *filter = &weighing->filter;
	uint32_t stack = weighing_stack(weighing, &sample[LOOKAHEAD / 2]);

	if (filter->stacks)
		prefetch(&filter->stacks[sample[LOOKAHEAD].stack]);
	if (filter->reshaped)
		prefetch(&filter->reshaped->stack_of_recorded[sample[LOOKAHEAD].stack]);
	if (stack != NO_INDEX)
		prefetch(&weighing->stacks[stack]);
}

/* Inlined once for each value of `has_waits`, so that other runs pay nothing for waits. */
static inline __attribute__((always_inline)) void add_up(struct weighing *weighing, bool has_waits)
{
	/* A copy, which the compiler can keep in registers while sums are stored. */
	struct weighing fixed = *weighing;
	size_t count = fixed.profile->samples.count;
	struct amount total = {0};
	double variance = 0;

	fixed.scale.has_waits = has_waits;
	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = &fixed.profile->samples.items[i];

		if (i + LOOKAHEAD < count)
			fetch_ahead(&fixed, sample);
		if (!weighing_sees(&fixed, sample))
			continue;

		struct amount amount = {weighing_value(&fixed, sample), 1};

		if (weighing_is_idle(&fixed, sample))
			weighing->idle_ns += amount.value;
		if (weighing_leaves_out(&fixed, sample))
			continue;
		amount_add(&fixed.stacks[weighing_stack(&fixed, sample)], amount);
		amount_add(&total, amount);
		variance += amount.value * amount.value;
	}
	weighing->total = total;
	weighing->variance = variance;
}

struct error *weighing_init_unsummed(struct weighing *weighing, const struct profile *profile,
				     const struct selection *selection)
{
	bool is_named = selection->metric && *selection->metric;
	uint32_t metric =
		is_named ? metric_find(profile, selection->metric) : metric_default(profile);
	const struct filter *filter = &weighing->filter;

	*weighing = (struct weighing){.scale = scale_of_metric(profile, metric)};
	if (metric == NO_INDEX)
		return metric_unknown(profile, selection->metric);
	TRY(filter_init(&weighing->filter, profile, selection));
	weighing->profile = filter->reshaped ? &filter->reshaped->profile : profile;
	return NULL;
}

struct error *weighing_init(struct weighing *weighing, const struct profile *profile,
			    const struct selection *selection)
{
	TRY(weighing_init_unsummed(weighing, profile, selection));
	weighing->stacks = NEW_ARRAY(struct amount, weighing->profile->stacks.count);
	if (weighing->scale.has_waits)
		add_up(weighing, true);
	else
		add_up(weighing, false);
	return NULL;
}

void weighing_deinit(struct weighing *weighing)
{
	filter_deinit(&weighing->filter);
	free(TAKE(weighing->stacks));
}
