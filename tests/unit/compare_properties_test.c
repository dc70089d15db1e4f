/* What holds of every comparison, on random runs. */
#include "tests/unit/comparing.h"

static void assert_sides_equal(const json_t *json, const char *baseline, const char *candidate)
{
	assert_true(json_equal(json_at(json, baseline), json_at(json, candidate)));
}

static void assert_no_difference(const json_t *comparison)
{
	json_t *row;
	size_t i;

	assert_json(
		comparison, "",
		"{'verdict': 'within-noise', 'change': 0, 'differences': [], 'notes': [],"
		" 'gate': {'result': 'passed'},"
		" 'counts': {'significant': 0, 'total_significant': 0, 'new': 0, 'vanished': 0}}");
	json_array_foreach(json_at(comparison, "rows"), i, row) {
		assert_json(row, "", "{'status': 'both', 'significant': false}");
		assert_true(json_is_number(json_at(row, "noise")));
		assert_sides_equal(row, "baseline", "candidate");
		assert_sides_equal(row, "baseline_total", "candidate_total");
		assert_sides_equal(row, "baseline_id", "candidate_id");
	}
	json_array_foreach(json_at(comparison, "counters"), i, row) {
		assert_json(row, "significant", "false");
		assert_sides_equal(row, "baseline", "candidate");
	}
}

static struct profile *random_repeats(uint64_t *seed)
{
	struct profile *profile = sketch_random(seed);

	for (uint64_t left = random_below(seed, 2) * random_below(seed, 25); left > 0; left--)
		VECTOR_PUSH(&profile->executions,
			    (struct execution){1 + (int64_t)random_below(seed, 1U << 30),
					       .ending = ENDING_EXITED});
	VECTOR_EACH(sample, &profile->samples)
		sample->execution = (uint32_t)random_below(seed, profile->executions.count);
	sketch_set_fact(profile, "work", "{'count': 7}");
	return profile;
}

static struct compare_request random_request(uint64_t *seed)
{
	static const char *const metrics[] = {NULL, "cpu-time", "elapsed", "user-time"};
	static const char *const recursions[] = {NULL, "direct", "all"};
	struct compare_request request =
		gate_at(0, metrics[random_below(seed, ARRAY_LENGTH(metrics))]);

	request.pairing.scale = divisor_names[random_below(seed, DIVISOR_COUNT)];
	request.pairing.selection.fold_inlined = random_below(seed, 2) ? "true" : NULL;
	request.pairing.selection.recursion =
		recursions[random_below(seed, ARRAY_LENGTH(recursions))];
	return request;
}

static void a_run_differs_nowhere_from_itself(void **state UNUSED)
{
	uint64_t seed = 4;

	for (int round = 0; round < 1000; round++) {
		AUTO(profile) struct profile *profile = random_repeats(&seed);

		/* Without files, namesakes have only their addresses to tell them apart. */
		for (size_t i = 0; round % 2 && i < profile->functions.count; i++)
			profile->functions.items[i].file = NO_INDEX;

		AUTO_JSON json_t *comparison = compare_as(profile, profile, random_request(&seed));

		assert_no_difference(comparison);
	}
}

static void swapping_the_runs_keeps_the_noise_and_the_sums(void **state UNUSED)
{
	uint64_t seed = 6;

	for (int round = 0; round < 300; round++) {
		AUTO(profile) struct profile *first = random_repeats(&seed);
		AUTO(profile) struct profile *second = random_repeats(&seed);
		struct compare_request request = random_request(&seed);
		AUTO_JSON json_t *forth = compare_as(first, second, request);
		AUTO_JSON json_t *back = compare_as(second, first, request);
		double noise = json_number_value(json_at(forth, "measure.noise"));
		double sum = 0;
		json_t *row;
		size_t i;

		assert_true(fabs(noise - json_number_value(json_at(back, "measure.noise"))) <=
			    1e-6 * noise);
		assert_true(
			json_equal(json_at(forth, "counts.new"), json_at(back, "counts.vanished")));
		json_array_foreach(json_at(forth, "rows"), i, row)
			sum += json_get_number(row, "baseline");
		assert_true(fabs(sum - json_get_number(back, "candidate_total")) <= 1e-9 * sum);
	}
}

static void rows_account_for_all_of_both_runs(void **state UNUSED)
{
	uint64_t seed = 5;

	for (int round = 0; round < 300; round++) {
		AUTO(profile) struct profile *baseline = sketch_random(&seed);
		AUTO(profile) struct profile *candidate = sketch_random(&seed);
		AUTO_JSON json_t *comparison = compare(baseline, candidate);
		int64_t baseline_left = json_integer_value(json_at(comparison, "baseline.total"));
		int64_t candidate_left = json_integer_value(json_at(comparison, "candidate.total"));
		json_t *row;
		size_t i;

		json_array_foreach(json_at(comparison, "rows"), i, row) {
			baseline_left -= json_get_integer(row, "baseline");
			candidate_left -= json_get_integer(row, "candidate");
		}
		assert_int_equal(baseline_left, 0);
		assert_int_equal(candidate_left, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_run_differs_nowhere_from_itself),
		cmocka_unit_test(swapping_the_runs_keeps_the_noise_and_the_sums),
		cmocka_unit_test(rows_account_for_all_of_both_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
