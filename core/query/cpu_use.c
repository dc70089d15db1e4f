#include "core/query/cpu_use.h"

#include "core/base/memory.h"
#include "core/profile/arrange.h"
#include "core/query/series.h"
#include "core/query/weighing.h"

enum {
	BUCKET_LIMIT = 200,
	/* One sample more or less then moves a busy CPU's line by 5% at most. */
	PERIODS_PER_BUCKET = 20
};

/* Executions are laid end to end. */
struct time_axis {
	double *starts_ns; /* for each execution */
	double length_ns;
	double bucket_ns;
	size_t bucket_count; /* zero if there is nothing to draw */
};

static bool is_drawn(const struct scale *scale, const struct sample *sample)
{
	return sample->metric == scale->base && sample->time_ns >= 0;
}

static struct time_axis axis_measure(const struct profile *profile, const struct scale *scale)
{
	AUTO_FREE int64_t *lengths_ns = NEW_ARRAY(int64_t, profile->executions.count);
	struct time_axis axis = {.starts_ns = NEW_ARRAY(double, profile->executions.count)};
	struct amount drawn = {0};

	VECTOR_EACH(sample, &profile->samples) {
		if (!is_drawn(scale, sample))
			continue;
		amount_add(&drawn, (struct amount){scale_value(scale, sample), 1});
		if (sample->time_ns > lengths_ns[sample->execution])
			lengths_ns[sample->execution] = sample->time_ns;
	}
	for (size_t i = 0; i < profile->executions.count; i++) {
		axis.starts_ns[i] = axis.length_ns;
		axis.length_ns += fmax((double)lengths_ns[i],
				       (double)profile->executions.items[i].elapsed_ns);
	}
	if (drawn.samples == 0 || axis.length_ns == 0)
		return axis;

	double steady_ns = PERIODS_PER_BUCKET * drawn.value / (double)drawn.samples;

	axis.bucket_ns = round_bucket_size(
		fmax(axis.length_ns / BUCKET_LIMIT, fmin(steady_ns, axis.length_ns)));
	/* A remainder under half a bucket would be jagged, so it joins the bucket before it. */
	axis.bucket_count = (size_t)fmax(1, round(axis.length_ns / axis.bucket_ns));
	return axis;
}

static json_t *series_to_json(const struct time_axis *axis, const double *busy_ns)
{
	json_t *series = json_array();

	for (size_t i = 0; i < axis->bucket_count; i++) {
		bool is_last = i + 1 == axis->bucket_count;
		double width_ns =
			is_last ? axis->length_ns - (double)i * axis->bucket_ns : axis->bucket_ns;

		json_array_append_new(series,
				      json_quantity(round(busy_ns[i] / width_ns * 1e4) / 1e4));
	}
	return series;
}

/* For each stack, whether it ends in the kernel. The caller frees it. */
static bool *find_kernel_stacks(const struct profile *profile)
{
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	AUTO_FREE bool *functions = NEW_ARRAY(bool, profile->functions.count);
	bool *stacks = NEW_ARRAY(bool, profile->stacks.count);

	for (size_t i = 0; i < profile->functions.count; i++)
		functions[i] = function_module(profile, &profile->functions.items[i])->kind ==
			       MODULE_KERNEL;
	for (size_t i = 0; i < profile->stacks.count; i++)
		stacks[i] = functions[call_table_innermost(table, i).function];
	return stacks;
}

json_t *cpu_use_to_json(const struct profile *profile)
{
	struct scale scale = scale_of_metric(profile, metric_find(profile, CPU_TIME_METRIC));
	struct time_axis axis = axis_measure(profile, &scale);
	AUTO_FREE bool *is_in_kernel = find_kernel_stacks(profile);
	AUTO_FREE double *user_ns = NEW_ARRAY(double, axis.bucket_count);
	AUTO_FREE double *kernel_ns = NEW_ARRAY(double, axis.bucket_count);
	json_t *json = json_object();

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sample *sample = &profile->samples.items[i];

		if (i + LOOKAHEAD < profile->samples.count)
			prefetch(&is_in_kernel[sample[LOOKAHEAD].stack]);
		if (!axis.bucket_count || !is_drawn(&scale, sample))
			continue;

		double time_ns = axis.starts_ns[sample->execution] + (double)sample->time_ns;
		size_t bucket = (size_t)(time_ns / axis.bucket_ns);
		double *series = is_in_kernel[sample->stack] ? kernel_ns : user_ns;

		if (bucket >= axis.bucket_count)
			bucket = axis.bucket_count - 1;
		series[bucket] += scale_value(&scale, sample);
	}
	json_set_quantity(json, "bucket_ns", axis.bucket_count ? axis.bucket_ns : NAN);
	json_object_set_new(json, "user", series_to_json(&axis, user_ns));
	json_object_set_new(json, "kernel", series_to_json(&axis, kernel_ns));
	free(axis.starts_ns);
	return json;
}
