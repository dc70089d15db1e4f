#include "core/query/compare/wait_mix.h"

#include "core/base/memory.h"
#include "core/query/series.h"

/* Of a machine whose use was not recorded. */
#define ASSUMED_OTHER_LOAD 0.5

/* Deviations as shares: on a machine of the program's own, and on one that others keep busy. */
static const struct {
	double quiet;
	double busy;
} assumptions[MIX_PART_COUNT] = {
	[REASON_CPU] = {0.12, 0.90},	 [REASON_LOCK] = {0.12, 0.40},
	[REASON_DISK] = {0.25, 0.38},	 [REASON_NETWORK] = {0.05, 0.25},
	[REASON_PIPE] = {0.05, 0.25},	 [REASON_SLEEP] = {0.002, 0.01},
	[REASON_CHILD] = {0.05, 0.25},	 [REASON_CONDITION] = {0.05, 0.25},
	[REASON_MEMORY] = {0.25, 0.38},	 [REASON_OTHER] = {0.20, 0.38},
	[REASON_UNKNOWN] = {0.20, 0.38}, [PART_RUNNING] = {0.02, 0.05},
};

static double series_sum(const struct profile *profile, const struct series_total *totals,
			 const char *name)
{
	uint32_t series = series_find(profile, name, NULL);

	return series == NO_INDEX ? 0 : totals[series].sum;
}

static double find_other_load(const struct profile *profile)
{
	AUTO_FREE struct series_total *totals = series_totals(profile, NO_INDEX);
	double busy_ns = series_sum(profile, totals, "machine.user-time") +
			 series_sum(profile, totals, "machine.system-time") +
			 series_sum(profile, totals, "machine.steal-time");
	double all_ns = busy_ns + series_sum(profile, totals, "machine.idle-time") +
			series_sum(profile, totals, "machine.iowait-time");

	VECTOR_EACH(row, &profile->thread_times)
		busy_ns -= (double)row->running_ns;
	return all_ns > 0 ? fmin(1, fmax(0, busy_ns / all_ns)) : NAN;
}

static size_t part_of(const struct weighing *run, const struct sample *sample)
{
	if (sample->metric != run->scale.base)
		return PART_RUNNING;
	return wait_labels_of(run->filter.waits, sample)->reason;
}

static wait_spread spread_of(const struct wait_mix *mix, size_t part, double value)
{
	double load = isnan(mix->other_load) ? ASSUMED_OTHER_LOAD : mix->other_load;
	double share = (1 - load) * assumptions[part].quiet + load * assumptions[part].busy;

	return (wait_spread){share * fabs(value), part == PART_RUNNING};
}

struct wait_mix *wait_mix_create(const struct weighing *run)
{
	if (!run->scale.has_waits)
		return NULL;

	struct batches batches = batches_of(run->profile);
	struct wait_mix *mix = NEW(struct wait_mix);

	mix->other_load = find_other_load(run->profile);
	mix->idle_ns = NEW_ARRAY(double, batches.executions);
	VECTOR_EACH(sample, &run->profile->samples) {
		if (!weighing_sees(run, sample))
			continue;

		double value = weighing_value(run, sample);
		size_t part = part_of(run, sample);

		if (weighing_is_idle(run, sample))
			mix->idle_ns[sample->execution] += value;
		if (weighing_leaves_out(run, sample))
			continue;
		mix->sums[part][batch_of(&batches, sample->execution)] += value;
		amount_add(&mix->spreads[part], spread_of(mix, part, value));
	}
	for (size_t part = 0; part < MIX_PART_COUNT; part++)
		amount_add(&mix->spread, mix->spreads[part]);
	mix->running = (struct amount){wait_mix_total(mix, PART_RUNNING), mix->spread.samples};
	VECTOR_EACH(row, &run->profile->thread_times)
		mix->lost_ns += thread_time_is_span(row) ? thread_time_unknown_ns(row) : 0;
	return mix;
}

void wait_mix_destroy(struct wait_mix *mix)
{
	if (mix)
		free(mix->idle_ns);
	free(mix);
}

double wait_mix_total(const struct wait_mix *mix, size_t part)
{
	double total = 0;

	for (size_t batch = 0; batch < BATCH_LIMIT; batch++)
		total += mix->sums[part][batch];
	return total;
}

wait_spread *wait_spreads_of_stacks(const struct wait_mix *mix, const struct weighing *run)
{
	wait_spread *stacks = NEW_ARRAY(wait_spread, run->profile->stacks.count);

	VECTOR_EACH(sample, &run->profile->samples) {
		if (weighing_takes(run, sample))
			amount_add(
				&stacks[weighing_stack(run, sample)],
				spread_of(mix, part_of(run, sample), weighing_value(run, sample)));
	}
	return stacks;
}

const char *wait_part_name(size_t part)
{
	return part == PART_RUNNING ? RUNNING_REASON : wait_reason_names[part];
}
