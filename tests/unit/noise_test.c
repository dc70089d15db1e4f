/* How often a comparison is wrong about synthetic runs. NOISE_SEED and NOISE_PAIRS try others. */
#include <math.h>
#include <stdio.h>

#include "core/query/statistics.h"
#include "tests/unit/comparing.h"

struct model {
	const char *name;
	double execution_noise; /* moves all functions of an execution together */
	double function_noise;
	bool is_sampled; /* whether chance decides which function a sample lands in */
	unsigned samples;
	unsigned functions;
	unsigned repeats[SIDE_COUNT];
};

static uint64_t setting(const char *name, uint64_t fallback)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : fallback;
}

static double uniform(uint64_t *seed)
{
	return ((double)random_below(seed, 1U << 30) + 0.5) / (1U << 30);
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));

	return radius * cos(2 * M_PI * uniform(seed));
}

/* Function i has stack i + 1, and no samples yet. */
static struct profile *program_of(const struct model *model)
{
	struct profile *profile = sketch_create();

	for (unsigned i = 0; i < model->functions; i++) {
		AUTO_FREE char *stack = text_format("main > f%u", i);

		sketch_add(profile, stack, 0);
	}
	return profile;
}

/* `bounds` holds the running sum of the functions' costs, in samples. */
static void add_execution(struct profile *profile, const struct model *model, const double *bounds,
			  uint64_t *seed)
{
	double total = bounds[model->functions - 1];
	uint32_t execution = (uint32_t)VECTOR_PUSH(
		&profile->executions,
		(struct execution){.elapsed_ns = llrint(total * SKETCH_PERIOD_NS),
				   .ending = ENDING_EXITED});
	double phase = uniform(seed);

	for (unsigned tick = 0; tick + phase < total; tick++) {
		double at = model->is_sampled ? total * uniform(seed) : tick + phase;
		uint32_t function = 0;

		while (bounds[function] < at)
			function++;
		VECTOR_PUSH(&profile->samples,
			    (struct sample){SKETCH_PERIOD_NS, -1, execution, 0, function + 1,
					    NO_INDEX, NO_INDEX, NO_INDEX});
	}
}

/* Costs fall as 1, 1/2, 1/3 and so on. `culprit` costs `extra` of the whole more. */
static void record(struct profile *profile, const struct model *model, unsigned repeats,
		   unsigned culprit, double extra, uint64_t *seed)
{
	AUTO_VECTOR VECTOR(double) bounds = {0};
	double harmonic = 0;

	for (unsigned i = 0; i < model->functions; i++)
		harmonic += 1.0 / (i + 1);
	profile->samples.count = 0;
	profile->executions.count = 0;
	VECTOR_RESIZE(&bounds, model->functions);
	while (repeats--) {
		double speed = 1 + model->execution_noise * normal(seed);
		double sum = 0;

		for (unsigned i = 0; i < model->functions; i++) {
			double share = 1 / harmonic / (i + 1) + (i == culprit ? extra : 0);

			sum += model->samples * share * speed *
			       (1 + model->function_noise * normal(seed));
			bounds.items[i] = sum;
		}
		add_execution(profile, model, bounds.items, seed);
	}
}

/* Shares of all pairs. */
struct rates {
	double different;  /* equal programs, by the verdict */
	double false_rows; /* equal programs with any significant row */
	double found;	   /* regressions of 10% that fail a gate of 5% with the right row first */
	double marked;	   /* those whose row is significant */
	double covered;	   /* those whose interval holds the true change */
};

static const struct compare_request gated = {.limit = 1, .has_gate = true, .fail_above_percent = 5};

static bool is_text(const json_t *json, const char *path, const char *text)
{
	return text_equals(json_string_value(json_at(json, path)), text);
}

static struct rates measure_rates(const struct model *model)
{
	AUTO(profile) struct profile *baseline = program_of(model);
	AUTO(profile) struct profile *candidate = program_of(model);
	uint64_t seed = setting("NOISE_SEED", 1);
	uint64_t pairs = setting("NOISE_PAIRS", 300);
	double step = 1 / (double)pairs;
	struct rates rates = {0};

	for (uint64_t pair = 0; pair < pairs; pair++) {
		unsigned culprit = (unsigned)random_below(&seed, model->functions);
		AUTO_FREE char *name = text_format("f%u", culprit);

		record(baseline, model, model->repeats[BASELINE], 0, 0, &seed);
		record(candidate, model, model->repeats[CANDIDATE], 0, 0, &seed);

		AUTO_JSON json_t *same = compare_as(baseline, candidate, gated);

		record(candidate, model, model->repeats[CANDIDATE], culprit, 0.1, &seed);

		AUTO_JSON json_t *worse = compare_as(baseline, candidate, gated);
		bool is_first = is_text(worse, "rows.0.function", name);
		double miss = fabs(json_get_number(worse, "change") - 0.1);

		rates.different += step * !is_text(same, "verdict", "within-noise");
		rates.false_rows +=
			step * (json_integer_value(json_at(same, "counts.significant")) > 0);
		rates.found += step * (is_first && is_text(worse, "gate.result", "failed"));
		rates.marked +=
			step * (is_first && json_is_true(json_at(worse, "rows.0.significant")));
		rates.covered += step * (miss <= json_get_number(worse, "noise"));
	}
	printf("%-22s equal: %4.1f%% different, %4.1f%% with a false row; "
	       "10%% slower: %5.1f%% found, %5.1f%% marked, %5.1f%% covered\n",
	       model->name, 100 * rates.different, 100 * rates.false_rows, 100 * rates.found,
	       100 * rates.marked, 100 * rates.covered);
	return rates;
}

static void five_repeats_find_ten_percent_in_three_percent_of_noise(void **state UNUSED)
{
	static const struct model models[] = {
		{"per execution", 0.03, 0, false, 1000, 8, {5, 5}},
		{"per function", 0, 0.03, false, 1000, 8, {5, 5}},
		{"both, sampled", 0.03, 0.03, true, 1000, 20, {5, 5}},
		{"short, sampled", 0.03, 0, true, 300, 8, {5, 5}},
		{"many functions", 0.03, 0.03, true, 1000, 200, {5, 5}},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(models); i++) {
		struct rates rates = measure_rates(&models[i]);

		assert_true(rates.different <= 0.05);
		assert_true(rates.false_rows <= 0.05);
		assert_true(rates.found >= 0.90);
		assert_true(rates.covered >= 0.93);
	}
}

static void other_counts_of_repeats_raise_no_more_false_alarms(void **state UNUSED)
{
	static const struct model models[] = {
		{"2 against 2", 0.03, 0.03, true, 1000, 20, {2, 2}},
		{"2 against 8", 0.03, 0.03, true, 1000, 20, {2, 8}},
		{"5 against 1", 0.03, 0.03, true, 1000, 20, {5, 1}},
		{"1 against 23", 0.03, 0.03, true, 200, 40, {1, 23}},
		{"23 against 23", 0.03, 0.03, true, 100, 20, {23, 23}},
		{"noise of 10%", 0.1, 0.1, true, 1000, 20, {5, 5}},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(models); i++) {
		struct rates rates = measure_rates(&models[i]);

		assert_true(rates.different <= 0.06);
		assert_true(rates.false_rows <= 0.06);
	}
}

static void quantiles_agree_with_the_tables(void **state UNUSED)
{
	static const double table[][3] = {
		{0.05, 1, 12.706},  {0.05, 2, 4.303},	 {0.05, 8, 2.306},	  {0.01, 4, 4.604},
		{0.001, 10, 4.587}, {0.001, 120, 3.373}, {0.05, INFINITY, 1.960},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(table); i++)
		assert_true(fabs(student_quantile(table[i][0], table[i][1]) - table[i][2]) < 0.001);
	for (int digits = 0; digits < 8; digits++) {
		double last = INFINITY;

		for (int step = 0; step < 40; step++) {
			double t = student_quantile(0.01 * pow(10, -digits), pow(1.2, step));

			assert_true(t > 2 && t <= last * 1.0001);
			last = t;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(quantiles_agree_with_the_tables),
		cmocka_unit_test(five_repeats_find_ten_percent_in_three_percent_of_noise),
		cmocka_unit_test(other_counts_of_repeats_raise_no_more_false_alarms),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
