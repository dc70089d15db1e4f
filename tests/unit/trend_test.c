/* The figures of repeated runs, and trends of them. */
#include "core/query/figures.h"
#include "core/query/statistics.h"
#include "core/query/trend.h"
#include "tests/unit/sketch.h"

/* A run whose executions have these many samples, and as many milliseconds. The list ends in 0. */
static struct profile *repeated(const unsigned *samples, enum ending last, uint32_t status)
{
	struct profile *profile = sketch_create();

	profile->executions.count = 0;
	for (; *samples; samples++) {
		VECTOR_PUSH(&profile->executions, (struct execution){0, -1, -1, ENDING_EXITED});
		sketch_add(profile, "main", *samples);
	}
	VECTOR_LAST(&profile->executions).ending = last;
	VECTOR_LAST(&profile->executions).status = status;
	return profile;
}

static void the_spread_is_of_the_executions_that_finished(UNUSED void **state)
{
	AUTO(profile) struct profile *profile =
		repeated((unsigned[]){90, 100, 110, 5, 0}, ENDING_SIGNALLED, 11);

	sketch_set_fact(profile, "task", "{'repeat': 6}");

	AUTO_JSON json_t *repeats = repeats_to_json(profile);

	assert_json(repeats, "planned", "6");
	assert_json(repeats, "finished", "3");
	assert_json(repeats, "figures.0",
		    "{'name': 'cpu-time', 'count': 3, 'mean': 100000000, 'deviation': 10000000,"
		    " 'minimum': 90000000, 'values': [90000000, 100000000, 110000000, 5000000]}");
	/* With two degrees of freedom, t is c * sqrt(2 / (1 - c * c)) at confidence c. */
	double expected = CONFIDENCE * sqrt(2 / (1 - CONFIDENCE * CONFIDENCE)) * 1e7 / sqrt(3);

	assert_true(fabs(json_number_value(json_at(repeats, "figures.0.noise")) / expected - 1) <
		    1e-3);
	assert_null(figures_find(json_at(repeats, "figures"), "user-time"));
}

static void equal_counts_of_samples_still_have_noise(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = repeated((unsigned[]){57, 57, 0}, ENDING_EXITED, 0);
	AUTO_JSON json_t *repeats = repeats_to_json(profile);

	assert_true(json_number_value(json_at(repeats, "figures.0.noise")) > 1e6);
}

static void a_run_between_two_executions_is_unfinished(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = repeated((unsigned[]){10, 10, 0}, ENDING_EXITED, 0);

	sketch_set_fact(profile, "task", "{'repeat': 3}");

	AUTO_JSON json_t *digest = figures_digest(profile);

	assert_json(digest, "ending", "'none'");
}

static json_t *digest_of(enum ending ending, uint32_t status, const char *fact, const char *value)
{
	AUTO(profile) struct profile *profile = repeated((unsigned[]){50, 0}, ending, status);

	if (fact)
		sketch_set_fact(profile, fact, value);
	return figures_digest(profile);
}

static void assert_trend(const struct trend_run *runs, size_t count, const char *scale,
			 const char *points)
{
	AUTO_JSON json_t *trend = NULL;

	assert_succeeds(query_trend(runs, count, &(struct trend_request){NULL, scale}, &trend));
	assert_json(trend, "points", points);
}

static void a_run_that_was_cut_short_has_only_rates(UNUSED void **state)
{
	AUTO_JSON json_t *cut = digest_of(ENDING_DURATION, 0, NULL, NULL);
	AUTO_JSON json_t *window =
		digest_of(ENDING_DURATION, 0, "recording", "{'target': 'attach'}");
	const struct trend_run runs[] = {{cut, NULL, 5, false}, {cut, NULL, 5, true}, {window}};

	assert_trend(runs, 3, NULL,
		     "[{'value': null}, {'value': null}, {'value': 50000000, 'noise': null}]");
	assert_trend(runs, 3, "work",
		     "[{'value': null}, {'value': 10000000}, {'reason': 'It has no work count'}]");
	assert_trend(runs, 1, "second", "[{'value': 1000000000}]");
}

static void failures_and_lost_samples_do_not_pass_as_fast(UNUSED void **state)
{
	AUTO_JSON json_t *failed = digest_of(ENDING_EXITED, 1, NULL, NULL);
	AUTO_JSON json_t *lossy = digest_of(ENDING_EXITED, 0, "quality", "{'lost_samples': 50}");
	const struct trend_run runs[] = {{failed}, {failed}, {lossy}};

	assert_trend(runs, 2, NULL, "[{'value': 50000000}, {'value': 50000000}]");
	assert_trend(runs + 1, 2, NULL,
		     "[{'reason': 'It exited with status 1'}, {'reason': 'It lost 50% of its "
		     "samples'}]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_spread_is_of_the_executions_that_finished),
		cmocka_unit_test(equal_counts_of_samples_still_have_noise),
		cmocka_unit_test(a_run_between_two_executions_is_unfinished),
		cmocka_unit_test(a_run_that_was_cut_short_has_only_rates),
		cmocka_unit_test(failures_and_lost_samples_do_not_pass_as_fast),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
