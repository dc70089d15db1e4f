#include <signal.h>
#include <string.h>

#include "core/query/compare.h"
#include "tests/unit/sketch.h"

static json_t *compare(const struct profile *baseline, const struct profile *candidate)
{
	json_t *comparison = NULL;

	assert_succeeds(
		query_compare(baseline, candidate, &(struct compare_request){0}, &comparison));
	return comparison;
}

static struct profile *run_of(const char *stack, unsigned samples)
{
	struct profile *profile = sketch_create();

	sketch_add(profile, stack, samples);
	return profile;
}

static void assert_comparison(const struct profile *baseline, const struct profile *candidate,
			      const char *path, const char *expected)
{
	AUTO_JSON json_t *comparison = compare(baseline, candidate);

	assert_json(comparison, path, expected);
}

static void renamed_programs_match_and_differ_in_absolute_time(void **state UNUSED)
{
	AUTO(profile) struct profile *slow = run_of("main|cols.c||cols > sum|cols.c||cols", 800);
	AUTO(profile) struct profile *fast = run_of("main|rows.c||rows > sum|rows.c||rows", 200);
	AUTO_JSON json_t *comparison = compare(slow, fast);

	assert_json(comparison, "",
		    "{'verdict': 'faster', 'change': -0.75, 'reasons': [], 'rows': ["
		    " {'function': 'sum', 'baseline': 800000000, 'candidate': 200000000,"
		    "  'baseline_id': 1, 'candidate_id': 1},"
		    " {'function': 'main', 'baseline': 0, 'candidate_total': 200000000}]}");
	assert_json_contains(comparison, "text", "4.0 times faster");
	assert_json_contains(comparison, "text", "Only sampling error");
	assert_comparison(fast, slow, "", "{'verdict': 'slower', 'change': 3}");
}

static void a_change_must_exceed_sampling_error_and_loss(void **state UNUSED)
{
	AUTO(profile) struct profile *short_run = run_of("main", 100);
	AUTO(profile) struct profile *short_slower = run_of("main", 110);
	AUTO(profile) struct profile *long_run = run_of("main", 10000);
	AUTO(profile) struct profile *long_slower = run_of("main", 11000);

	assert_comparison(short_run, short_slower, "verdict", "'within-noise'");
	assert_comparison(long_run, long_slower, "verdict", "'slower'");
	sketch_set_fact(long_run, "quality", "{'lost_samples': 1000}");
	assert_comparison(long_run, long_slower, "verdict", "'within-noise'");
}

static void cost_is_per_execution(void **state UNUSED)
{
	AUTO(profile) struct profile *once = run_of("main", 500);
	AUTO(profile) struct profile *twice = run_of("main", 400);

	VECTOR_PUSH(&twice->executions, (struct execution){.ending = ENDING_EXITED});
	sketch_add(twice, "main", 600);
	assert_comparison(once, twice, "", "{'change': 0, 'rows': [{'candidate': 500000000}]}");
}

static void compiler_suffixes_are_recognised(void **state UNUSED)
{
	static const char *const clones[] = {"work.isra.0", "work.cold", "work.part.1.cold",
					     "work.constprop.0.isra.0", "work [clone .cold]"};
	static const char *const originals[] = {"main.part", "pkg.coldStart", "libc.so.6+0x10"};

	for (size_t i = 0; i < ARRAY_LENGTH(clones); i++)
		assert_int_equal(symbol_stem_length(clones[i]), strlen("work"));
	for (size_t i = 0; i < ARRAY_LENGTH(originals); i++)
		assert_int_equal(symbol_stem_length(originals[i]), strlen(originals[i]));
}

static void clones_join_their_original(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("work.isra.0", 10);
	AUTO(profile) struct profile *candidate = run_of("work.cold|-", 1);

	sketch_add(candidate, "work > work.part.1", 2);
	sketch_add(candidate, "work", 4);
	assert_comparison(baseline, candidate, "rows",
			  "[{'function': 'work', 'baseline': 10000000, 'candidate': 7000000,"
			  "  'candidate_total': 7000000, 'candidate_id': 1}]");
}

static void namesakes_stay_apart(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("step|/old/a.c", 10);
	AUTO(profile) struct profile *candidate = run_of("step|/new/b.c", 1);

	sketch_add(baseline, "step|/old/b.c", 30);
	sketch_add(candidate, "step|/new/a.c", 10);
	sketch_add(baseline, "put(int)", 5);
	sketch_add(candidate, "put(double)", 4);
	sketch_add(baseline, "init|-||one.so > init|-||two.so", 3);
	sketch_add(candidate, "init|-||two.so > init|-||one.so", 2);
	assert_comparison(baseline, candidate, "rows",
			  "[{'file': '/new/b.c', 'baseline': 30000000, 'candidate': 1000000},"
			  " {'signature': 'put(int)', 'candidate': 0, 'candidate_id': null},"
			  " {'signature': 'put(double)', 'baseline_id': null},"
			  " {'module': 'two.so', 'baseline': 3000000, 'candidate': 0},"
			  " {'module': 'one.so', 'baseline': 0, 'candidate': 2000000},"
			  " {'file': '/new/a.c', 'baseline': 10000000, 'candidate': 10000000}]");
}

static void a_namesake_that_one_run_lacks_is_not_taken_for_the_other(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("first|a.c > second|b.c > step|a.c", 1);
	AUTO(profile) struct profile *candidate = run_of("first|a.c > second|b.c > step|b.c", 1);

	assert_comparison(baseline, candidate, "row_count", "4");
}

static void a_build_without_signatures_matches_one_with_them(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("step|a.c > step|b.c", 1);
	AUTO(profile) struct profile *candidate = run_of("step(int)|b.c > step(int)|a.c", 1);
	AUTO(profile) struct profile *moved = run_of("step|c.c > step|d.c", 1);

	assert_comparison(
		baseline, candidate, "rows",
		"[{'baseline_id': 1, 'candidate_id': 0}, {'baseline_id': 0, 'candidate_id': 1}]");
	assert_comparison(baseline, moved, "row_count", "4");
}

static void offsets_match_only_within_one_build(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("old+0x1a40|-||old", 1);
	AUTO(profile) struct profile *candidate = run_of("new+0x1a40|-||new", 1);

	baseline->modules.items[0].build_id = profile_intern(baseline, "ab12");
	candidate->modules.items[0].build_id = profile_intern(candidate, "ab12");
	assert_comparison(baseline, candidate, "row_count", "1");
	candidate->modules.items[0].build_id = profile_intern(candidate, "cd34");
	assert_comparison(baseline, candidate, "row_count", "2");
}

static void assert_unfair(const struct profile *baseline, const struct profile *candidate,
			  const char *reason)
{
	AUTO_JSON json_t *comparison = compare(baseline, candidate);

	assert_json(comparison, "",
		    "{'verdict': 'not-comparable', 'change': null, 'row_count': 1}");
	assert_int_equal(json_array_size(json_at(comparison, "reasons")), 1);
	assert_json_contains(comparison, "reasons.0", reason);
}

static void a_run_that_did_not_do_its_work_is_not_comparable(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main", 1000);
	AUTO(profile) struct profile *candidate = run_of("main", 10);
	struct execution *execution = &candidate->executions.items[0];

	execution->status = 1;
	assert_unfair(baseline, candidate, "the candidate with status 1");
	assert_comparison(candidate, candidate, "verdict", "'within-noise'");
	*execution = (struct execution){.ending = ENDING_SIGNALLED, .status = SIGABRT};
	assert_unfair(baseline, candidate, "candidate crashed");
	*execution = (struct execution){.ending = ENDING_DURATION};
	assert_unfair(candidate, baseline, "baseline was cut short");
	execution->ending = ENDING_NONE;
	assert_unfair(baseline, candidate, "unfinished");
	execution->ending = ENDING_EXITED;
	candidate->samples.count = 0;
	assert_unfair(baseline, candidate, "no samples");
}

static void a_run_cut_short_beyond_a_finished_one_gives_a_bound(void **state UNUSED)
{
	AUTO(profile) struct profile *slow = run_of("main", 1059);
	AUTO(profile) struct profile *quick = run_of("main", 100);
	const char *no_bound = "'These runs cannot fairly be compared.'";

	slow->executions.items[0].ending = ENDING_DURATION;

	AUTO_JSON json_t *better = compare(slow, quick);
	AUTO_JSON json_t *worse = compare(quick, slow);

	assert_json(better, "verdict", "'not-comparable'");
	assert_json_contains(better, "text", "the candidate finished in");
	assert_json_contains(better, "text", "at least 10.5 times");
	assert_json_contains(worse, "text", "the baseline finished in");

	quick->executions.items[0].status = 1;
	assert_comparison(slow, quick, "text", no_bound);
	quick->executions.items[0] = (struct execution){.ending = ENDING_DURATION};
	slow->executions.items[0].ending = ENDING_EXITED;
	assert_comparison(slow, quick, "text", no_bound);
}

static void work_that_moves_out_of_sight_is_no_gain(void **state UNUSED)
{
	AUTO(profile) struct profile *seen = run_of("main", 1000);
	AUTO(profile) struct profile *hidden = run_of("main", 200);
	struct execution *execution = &hidden->executions.items[0];

	seen->executions.items[0].user_ns = seen->executions.items[0].elapsed_ns;
	execution->user_ns = execution->elapsed_ns;

	AUTO_JSON json_t *all_seen = compare(seen, hidden);

	assert_json(all_seen, "verdict", "'faster'");
	assert_json(all_seen, "notes", "[]");

	execution->system_ns = 2 * execution->user_ns;

	AUTO_JSON json_t *partly_seen = compare(seen, hidden);

	assert_json(partly_seen, "verdict", "'faster'");
	assert_json_contains(partly_seen, "notes.0", "the samples missed");

	execution->system_ns = 9 * execution->user_ns;
	assert_unfair(seen, hidden, "show less CPU time");
	assert_unfair(hidden, seen, "show more CPU time");
}

static void runs_that_measured_different_things_are_not_comparable(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main", 100);
	AUTO(profile) struct profile *candidate = run_of("main", 100);
	json_t *comparison = NULL;

	sketch_set_fact(baseline, "recording", "{'range': 'all'}");
	sketch_set_fact(candidate, "recording", "{'range': 'user'}");
	assert_unfair(baseline, candidate, "sampling range");
	json_object_clear(candidate->facts);
	sketch_set_fact(candidate, "task", "{'delay_s': 2}");
	assert_unfair(baseline, candidate, "after 2 s");
	json_object_clear(candidate->facts);
	candidate->metrics.items[0].name = profile_intern(candidate, "wait-time");
	assert_unfair(baseline, candidate, "wait-time");
	assert_fails(query_compare(baseline, candidate, &(struct compare_request){{{"joules"}}},
				   &comparison),
		     ERROR_INVALID, "joules");
}

static struct profile *attached_run(unsigned samples, int64_t length_ms, enum ending ending)
{
	struct profile *profile = run_of("main", samples);

	sketch_set_fact(profile, "recording", "{'target': 'attach'}");
	profile->executions.items[0] =
		(struct execution){.elapsed_ns = length_ms * 1000000, .ending = ending};
	return profile;
}

static void attached_runs_compare_over_like_lengths(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = attached_run(10000, 10000, ENDING_DURATION);
	AUTO(profile) struct profile *a_bit_longer = attached_run(10900, 10900, ENDING_STOPPED);
	AUTO(profile) struct profile *lighter = attached_run(5000, 10000, ENDING_DURATION);
	AUTO(profile) struct profile *longer = attached_run(10000, 11100, ENDING_DURATION);
	AUTO(profile) struct profile *launched = run_of("main", 100);

	assert_comparison(baseline, a_bit_longer, "verdict", "'within-noise'");
	assert_comparison(baseline, lighter, "verdict", "'faster'");
	assert_unfair(baseline, longer, "within 10%");
	assert_unfair(baseline, launched, "a launched program");
	assert_comparison(baseline, launched, "text", "'These runs cannot fairly be compared.'");
}

static void runs_of_a_whole_while_command_compare_at_any_length(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = attached_run(2000, 2000, ENDING_WHILE_DONE);
	AUTO(profile) struct profile *candidate = attached_run(1000, 1000, ENDING_WHILE_DONE);
	AUTO(profile) struct profile *cut = attached_run(2000, 2000, ENDING_DURATION);

	assert_comparison(baseline, candidate, "", "{'verdict': 'faster', 'change': -0.5}");
	assert_unfair(baseline, cut, "but the candidate does not");
	candidate->executions.items[0].status = 1;
	assert_unfair(baseline, candidate, "while-command exited");
}

static void a_run_differs_nowhere_from_itself(void **state UNUSED)
{
	uint64_t seed = 4;

	for (int round = 0; round < 300; round++) {
		AUTO(profile) struct profile *profile = sketch_random(&seed);

		/* Without files, namesakes have only their addresses to tell them apart. */
		for (size_t i = 0; round % 2 && i < profile->functions.count; i++)
			profile->functions.items[i].file = NO_INDEX;

		AUTO_JSON json_t *comparison = compare(profile, profile);
		json_t *row;
		size_t i;

		assert_json(comparison, "", "{'verdict': 'within-noise', 'change': 0}");
		json_array_foreach(json_at(comparison, "rows"), i, row) {
			assert_true(
				json_equal(json_at(row, "baseline"), json_at(row, "candidate")));
			assert_true(json_equal(json_at(row, "baseline_total"),
					       json_at(row, "candidate_total")));
			assert_true(json_equal(json_at(row, "baseline_id"),
					       json_at(row, "candidate_id")));
		}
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
		cmocka_unit_test(renamed_programs_match_and_differ_in_absolute_time),
		cmocka_unit_test(a_change_must_exceed_sampling_error_and_loss),
		cmocka_unit_test(cost_is_per_execution),
		cmocka_unit_test(compiler_suffixes_are_recognised),
		cmocka_unit_test(clones_join_their_original),
		cmocka_unit_test(namesakes_stay_apart),
		cmocka_unit_test(a_namesake_that_one_run_lacks_is_not_taken_for_the_other),
		cmocka_unit_test(a_build_without_signatures_matches_one_with_them),
		cmocka_unit_test(offsets_match_only_within_one_build),
		cmocka_unit_test(a_run_that_did_not_do_its_work_is_not_comparable),
		cmocka_unit_test(a_run_cut_short_beyond_a_finished_one_gives_a_bound),
		cmocka_unit_test(work_that_moves_out_of_sight_is_no_gain),
		cmocka_unit_test(runs_that_measured_different_things_are_not_comparable),
		cmocka_unit_test(attached_runs_compare_over_like_lengths),
		cmocka_unit_test(runs_of_a_whole_while_command_compare_at_any_length),
		cmocka_unit_test(a_run_differs_nowhere_from_itself),
		cmocka_unit_test(rows_account_for_all_of_both_runs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
