#include "core/query/compare/noise.h"

#include "core/query/executions.h"

/* Two recordings are made at different times, and no repeats within one show what that does. */
#define LEAST_DRIFT 0.01

/* A single time is given the error that it would have if it were sampled at about the default rate.
 */
#define ASSUMED_PERIOD_NS 1e6

/* The kernel splits user from system time by its ticks, most often 250 a second. */
#define TICK_NS 4e6

/* The least deviation, as a share, that is assumed of a single time or count. */
#define ASSUMED_DEVIATION 0.01

/* A multiplexed count also misses whatever happened while it had no counter. */
#define ESTIMATED_DEVIATION 0.03

/* A simulation repeats itself, but for the layout of memory and the order of threads. */
#define SIMULATED_DRIFT 0.001

/* Waits of a kind that varies also have a few long ones, which count for more in a short run. */
#define WAIT_STALL_NS 25e6

/* How far waits drift between two recordings, against their assumed deviation. */
#define WAIT_DRIFT 0.5

double noise_least_drift(enum value_source source)
{
	return source == SOURCE_SIMULATED ? SIMULATED_DRIFT : LEAST_DRIFT;
}

double noise_assumed_deviation(enum value_source source)
{
	if (source == SOURCE_SIMULATED)
		return 0;
	return source == SOURCE_ESTIMATED ? ESTIMATED_DEVIATION : ASSUMED_DEVIATION;
}

/* The samples of a simulation are whole counts, and no draws. */
static bool is_exact(const struct noise_model *model)
{
	return model->pairing->runs[BASELINE].scale.source == SOURCE_SIMULATED;
}

bool run_is_window(const struct profile *profile)
{
	return profile_target(profile) != TARGET_LAUNCH &&
	       execution_telling(profile).ending != ENDING_WHILE_DONE;
}

double run_length_ns(const struct profile *profile)
{
	double sum_ns = 0;

	VECTOR_EACH(execution, &profile->executions)
		sum_ns += (double)execution->elapsed_ns;
	return sum_ns / fmax(1, (double)profile->executions.count);
}

static double length_gap(const struct pairing *pairing)
{
	const struct profile *baseline = pairing->runs[BASELINE].profile;
	const struct profile *candidate = pairing->runs[CANDIDATE].profile;
	double before = run_length_ns(baseline);
	double after = run_length_ns(candidate);

	if (!run_is_window(baseline) || !run_is_window(candidate))
		return 0;
	return fabs(after - before) / fmax(1, fmin(before, after));
}

struct noise_model noise_model_of(const struct pairing *pairing, enum divisor divisor)
{
	struct noise_model model = {
		.pairing = pairing,
		.divisor = divisor,
		.dispersion = 1,
		.length_gap = divisor == PER_EXECUTION ? length_gap(pairing) : 0,
	};

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct weighing *run = &pairing->runs[side];
		const json_t *quality = json_object_get(run->profile->facts, "quality");
		struct batches *batches = &model.batches[side];
		double samples = (double)run->total.samples;

		*batches = batches_of(run->profile);
		batches->divisor_sum = pairing_divisor_sum(pairing, side, divisor);
		for (size_t i = 0; i < batches->executions; i++)
			batches->divisors[batch_of(batches, i)] +=
				pairing_divisor(pairing, side, divisor, i);
		if (run->total.value == 0 || pairing_has_waits(pairing))
			continue;

		double period = json_get_number(json_object_get(run->profile->facts, "periods"),
						run->scale.name);

		model.has_sums[side] = period > 0;
		model.steps[side] = (period > 0 ? period : fabs(run->total.value) / samples) /
				    batches->divisor_sum;
		if (model.has_sums[side])
			continue;
		model.dispersion =
			fmax(model.dispersion, run->variance * samples / pow(run->total.value, 2));
		model.lost_share =
			fmax(model.lost_share, json_get_number(quality, "lost_samples") / samples);
	}
	return model;
}

static size_t repeated_sides(const struct noise_model *model)
{
	return (size_t)(model->batches[BASELINE].count > 1) + (model->batches[CANDIDATE].count > 1);
}

const char *noise_source(const struct noise_model *model, const struct measure *measure)
{
	if (repeated_sides(model))
		return repeated_sides(model) == SIDE_COUNT ? "repeats" : "one-side";
	if (measure->kind != MEASURE_SAMPLES || pairing_has_waits(model->pairing) ||
	    is_exact(model))
		return "assumed";
	return "sampling";
}

static double samples_of(const struct noise_model *model,
			 const struct sampled_cost costs[SIDE_COUNT], enum side side)
{
	return model->has_sums[side] ? fabs(costs[side].estimate.value) / model->steps[side]
				     : (double)costs[side].samples;
}

/* The variance of a difference if samples were independent events. */
static double counting_variance(const struct noise_model *model,
				const struct sampled_cost costs[SIDE_COUNT])
{
	double as_seen = 0;
	/* A run with fewer executions or a lower rate can miss what the other saw. */
	double if_equal = samples_of(model, costs, BASELINE) + samples_of(model, costs, CANDIDATE);

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double samples = samples_of(model, costs, side);
		double step =
			samples ? fabs(costs[side].estimate.value) / samples : model->steps[side];

		as_seen += samples * step * step;
		if_equal *= step;
	}
	return model->dispersion * fmax(as_seen, if_equal);
}

/* Samples come at a steady pace, so that their number is off by about one in each execution. */
static double rounding_variance(const struct noise_model *model)
{
	double variance = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++)
		variance += (double)model->batches[side].executions * pow(model->steps[side], 2);
	return variance;
}

static double lesser_value(const struct contrast *contrast)
{
	return fmin(fabs(contrast->sides[BASELINE].value), fabs(contrast->sides[CANDIDATE].value));
}

/* The variance that one side's waits have however alike its executions are. */
static double wait_grain_variance(const struct noise_model *model, enum side side, size_t samples)
{
	const struct batches *batches = &model->batches[side];
	struct amount running = model->pairing->mixes[side]->running;
	double period_ns = running.samples ? running.value / (double)running.samples : 0;

	return ((double)batches->executions * pow(WAIT_GRAIN_NS, 2) +
		(double)samples * pow(period_ns, 2)) /
	       pow(batches->divisor_sum, 2);
}

/* `share` is the part of both runs' totals that these costs have. */
static struct contrast contrast_waits(const struct noise_model *model,
				      const struct sampled_cost costs[SIDE_COUNT], double share)
{
	struct contrast contrast = {
		.sides = {costs[BASELINE].estimate, costs[CANDIDATE].estimate},
		.risk = (1 - CONFIDENCE) * share,
	};

	contrast.bias = model->length_gap * lesser_value(&contrast);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double divisor = model->batches[side].divisor_sum;
		double deviation = fmax(0, costs[side].spread.value) / divisor;

		contrast.least_variance +=
			wait_grain_variance(model, side, costs[side].spread.samples);
		if (repeated_sides(model))
			contrast.least_margin += WAIT_DRIFT * deviation;
		else
			contrast.least_variance +=
				deviation * (deviation + WAIT_STALL_NS / divisor);
		contrast.bias += share * model->pairing->mixes[side]->lost_ns / divisor;
	}
	contrast.least_margin = fmax(contrast.least_margin, LEAST_DRIFT * lesser_value(&contrast));
	return contrast;
}

static double share_of_waits(const struct noise_model *model,
			     const struct sampled_cost costs[SIDE_COUNT])
{
	double part = 0;
	double whole = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		part += fabs(costs[side].estimate.value);
		whole += fabs(model->pairing->runs[side].total.value) /
			 model->batches[side].divisor_sum;
	}
	return whole > 0 ? fmin(1, part / whole) : 1;
}

struct contrast noise_contrast_part(const struct noise_model *model, size_t part)
{
	struct sampled_cost costs[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct wait_mix *mix = model->pairing->mixes[side];

		costs[side] = (struct sampled_cost){
			.estimate = estimate_of(mix->sums[part], &model->batches[side]),
			.spread = mix->spreads[part]};
	}
	return contrast_waits(model, costs, share_of_waits(model, costs));
}

/* The wait for a CPU varies most, but cannot explain a difference that stands without it. */
static struct contrast contrast_all_waits(const struct noise_model *model,
					  struct sampled_cost costs[SIDE_COUNT])
{
	struct contrast whole = contrast_waits(model, costs, 1);
	struct contrast runnable = noise_contrast_part(model, REASON_CPU);

	for (enum side side = 0; side < SIDE_COUNT; side++)
		costs[side].spread.value -= model->pairing->mixes[side]->spreads[REASON_CPU].value;

	struct contrast rest = contrast_waits(model, costs, 1);

	rest.bias +=
		fmax(0, copysign(1, contrast_difference(&whole)) * contrast_difference(&runnable));
	return !contrast_is_significant(&whole) && contrast_is_significant(&rest) ? rest : whole;
}

/* `share` is the part of both runs' samples that these costs have. */
static struct contrast contrast_samples(const struct noise_model *model,
					const struct sampled_cost costs[SIDE_COUNT], double share)
{
	struct contrast contrast = {
		.sides = {costs[BASELINE].estimate, costs[CANDIDATE].estimate},
		.least_variance = counting_variance(model, costs),
		.risk = (1 - CONFIDENCE) * share,
	};

	if (is_exact(model)) {
		contrast.least_variance = 0;
		for (enum side side = 0; side < SIDE_COUNT; side++)
			contrast.least_variance +=
				fabs(costs[side].estimate.value) / model->batches[side].divisor_sum;
		contrast.least_margin = SIMULATED_DRIFT * lesser_value(&contrast);
		return contrast;
	}
	/* Where the total is fixed or its spread is seen, only its split is left to chance. */
	if (model->divisor == PER_TOTAL || repeated_sides(model))
		contrast.least_variance =
			(1 - share) * contrast.least_variance + share * rounding_variance(model);
	contrast.least_margin = LEAST_DRIFT * lesser_value(&contrast);
	contrast.bias = (model->lost_share + model->length_gap) * lesser_value(&contrast);
	return contrast;
}

struct contrast noise_contrast_function(const struct noise_model *model,
					const struct sampled_cost costs[SIDE_COUNT])
{
	double share = 0;

	if (pairing_has_waits(model->pairing))
		return contrast_waits(model, costs, share_of_waits(model, costs));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double all = (double)model->pairing->runs[side].total.samples;

		share += (double)costs[side].samples / fmax(1, all) / SIDE_COUNT;
	}
	return contrast_samples(model, costs, share);
}

/* The least variance of one run's value of a time or a counter. */
static double unsampled_variance(const struct noise_model *model, const struct measure *measure,
				 enum side side, double value)
{
	const struct batches *batches = &model->batches[side];
	bool is_ticked = measure->kind == MEASURE_USER_TIME || measure->kind == MEASURE_SYSTEM_TIME;
	double grain = (is_ticked ? TICK_NS : 1) / batches->divisor_sum;

	if (repeated_sides(model))
		return (double)batches->executions * grain * grain;
	if (!is_ticked && text_equals(measure_unit(measure), "ns"))
		grain = ASSUMED_PERIOD_NS / batches->divisor_sum;
	return fmax(fabs(value) * grain,
		    pow(noise_assumed_deviation(measure->sides[side].source) * value, 2));
}

struct contrast noise_contrast_measure(const struct noise_model *model,
				       const struct measure *measure)
{
	struct contrast contrast = {.risk = 1 - CONFIDENCE};
	struct sampled_cost costs[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct batches *batches = &model->batches[side];
		struct estimate estimate = estimate_of(measure->sides[side].sums, batches);

		costs[side] =
			(struct sampled_cost){estimate, model->pairing->runs[side].total.samples};
		if (pairing_has_waits(model->pairing))
			costs[side].spread = model->pairing->mixes[side]->spread;
		contrast.least_variance += unsampled_variance(model, measure, side, estimate.value);
		contrast.sides[side] = estimate;
		if (measure->sides[side].source == SOURCE_UNAVAILABLE)
			contrast.sides[side].value = NAN;
	}
	if (measure->kind == MEASURE_SAMPLES && pairing_has_waits(model->pairing))
		return contrast_all_waits(model, costs);
	if (measure->kind == MEASURE_SAMPLES)
		return contrast_samples(model, costs, 1);
	contrast.least_margin =
		noise_least_drift(measure->sides[BASELINE].source) * lesser_value(&contrast);
	contrast.bias = model->length_gap * lesser_value(&contrast);
	return contrast;
}
