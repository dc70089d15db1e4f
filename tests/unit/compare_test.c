#include <signal.h>
#include <string.h>

#include "tests/unit/comparing.h"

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
	assert_unfair(baseline, candidate, "Only the candidate is a wait analysis");
	candidate->metrics.items[0].name = profile_intern(candidate, "allocations");
	assert_unfair(baseline, candidate, "allocations");
	assert_fails(query_compare(baseline, candidate, &(struct compare_request){{{"joules"}}},
				   &comparison),
		     ERROR_INVALID, "joules");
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

static void settings_machines_and_binaries_that_differ_are_listed(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main|||old > put|-||libz.so.1", 100);
	AUTO(profile) struct profile *candidate = run_of("main|||new > put|-||libz.so.1", 100);

	sketch_add(candidate, "main|||new > grab|-||libmalloc.so", 50);
	sketch_add(candidate, "main|||new > look|-||ld.so", 1);
	baseline->modules.items[0].build_id = profile_intern(baseline, "ab12");
	candidate->modules.items[0].build_id = profile_intern(candidate, "cd34");
	sketch_set_fact(baseline, "task", "{'name': 'a', 'frequency_hz': 999, 'cpus': []}");
	sketch_set_fact(candidate, "task",
			"{'name': 'b', 'frequency_hz': 999, 'debuginfod': false}");
	sketch_set_fact(candidate, "recording", "{'frequency_hz': 250}");
	sketch_set_fact(baseline, "machine", "{'cpus': 2, 'arch': 'x86_64'}");
	sketch_set_fact(candidate, "machine", "{'cpus': 8, 'arch': 'x86_64'}");
	assert_comparison(baseline, candidate, "differences",
			  "[{'kind': 'setting', 'baseline': '999 Hz', 'candidate': '250 Hz'},"
			  " {'kind': 'machine', 'name': 'cpus', 'baseline': '2', 'candidate': '8'},"
			  " {'kind': 'binary', 'baseline': 'old, build ab12', 'candidate': 'new, "
			  "build cd34'},"
			  " {'name': 'libmalloc.so', 'baseline': null}]");
}

static void rows_are_chosen_and_sorted_before_the_limit(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("shrinks", 900);
	AUTO(profile) struct profile *candidate = run_of("Grows|grow.c", 300);
	json_t *comparison = NULL;

	sketch_add(baseline, "stays", 1000);
	sketch_add(candidate, "stays", 1001);
	sketch_add(candidate, "shrinks", 100);
	assert_comparison_as(baseline, candidate,
			     (struct compare_request){.sort = "-difference", .limit = 1},
			     "{'row_count': 3, 'rows': [{'function': 'Grows'}]}");
	assert_comparison_as(
		baseline, candidate, (struct compare_request){.only = "significant"},
		"{'row_count': 2, 'rows': [{'function': 'shrinks'}, {'function': 'Grows'}]}");
	assert_comparison_as(
		baseline, candidate,
		(struct compare_request){.search = " APP.C  s", .sort = "-name"},
		"{'counts': {'new': 1}, 'rows': [{'function': 'stays'}, {'function': 'shrinks'}]}");
	assert_comparison_as(baseline, candidate, (struct compare_request){.has_id = true, .id = 1},
			     "{'rows': [{'function': 'stays'}]}");
	assert_fails(query_compare(baseline, candidate, &(struct compare_request){.sort = "size"},
				   &comparison),
		     ERROR_INVALID, "size");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(renamed_programs_match_and_differ_in_absolute_time),
		cmocka_unit_test(a_change_must_exceed_sampling_error_and_loss),
		cmocka_unit_test(cost_is_per_execution),
		cmocka_unit_test(a_run_that_did_not_do_its_work_is_not_comparable),
		cmocka_unit_test(a_run_cut_short_beyond_a_finished_one_gives_a_bound),
		cmocka_unit_test(work_that_moves_out_of_sight_is_no_gain),
		cmocka_unit_test(runs_that_measured_different_things_are_not_comparable),
		cmocka_unit_test(attached_runs_compare_over_like_lengths),
		cmocka_unit_test(runs_of_a_whole_while_command_compare_at_any_length),
		cmocka_unit_test(settings_machines_and_binaries_that_differ_are_listed),
		cmocka_unit_test(rows_are_chosen_and_sorted_before_the_limit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
