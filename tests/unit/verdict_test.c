/* Verdicts and the gate under repeats, other measures and scales. */
#include <signal.h>

#include "tests/unit/comparing.h"

/* One execution for each count, up to a zero. */
static struct profile *repeats_of(const unsigned *samples)
{
	struct profile *profile = run_of("main", *samples);

	while (*++samples) {
		VECTOR_PUSH(&profile->executions, (struct execution){.ending = ENDING_EXITED});
		sketch_add(profile, "main", *samples);
	}
	return profile;
}

#define REPEATS(...) repeats_of((const unsigned[]){__VA_ARGS__, 0})

static void repeats_give_welchs_interval(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = REPEATS(970, 985, 1000, 1015, 1030);
	AUTO(profile) struct profile *candidate = REPEATS(1070, 1085, 1100, 1115, 1130);
	AUTO(profile) struct profile *erratic = REPEATS(800, 1400, 900, 1300, 1100);
	AUTO_JSON json_t *comparison = compare(baseline, candidate);

	/* The standard error is 15 samples, and t for 97% with 8 degrees of freedom is 2.634. */
	assert_true(fabs(json_get_number(comparison, "noise") - 0.0395) < 0.0001);
	assert_json(comparison, "",
		    "{'verdict': 'slower', 'noise_source': 'repeats', 'rows': [{'significant': "
		    "true}]}");
	assert_json(comparison, "measure.baseline_values.4", "1030000000");
	assert_json_contains(comparison, "text",
			     "10% slower: 1.10 s of CPU time against 1.00 s, with");
	assert_comparison(baseline, erratic, "verdict", "'within-noise'");
}

static void repeats_that_agree_exactly_still_have_noise(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = REPEATS(100, 100);
	AUTO(profile) struct profile *near = REPEATS(102, 102);
	AUTO(profile) struct profile *far = REPEATS(130, 130);
	AUTO(profile) struct profile *single = REPEATS(150);

	assert_comparison(baseline, near, "verdict", "'within-noise'");
	assert_comparison(baseline, far, "verdict", "'slower'");
	assert_comparison(baseline, single, "",
			  "{'verdict': 'slower', 'noise_source': 'one-side'}");
}

static void a_failure_in_any_execution_is_named(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = REPEATS(100, 100, 100);
	AUTO(profile) struct profile *candidate = REPEATS(100, 10, 100);

	candidate->executions.items[1].status = 2;
	assert_unfair(baseline, candidate,
		      "In execution 2 of 3, the candidate exited with status 2");
	candidate->executions.items[1].status = 0;
	sketch_set_fact(candidate, "task", "{'repeat': 5}");
	assert_unfair(baseline, candidate, "unfinished");
}

static void the_gate_needs_a_change_past_both_noise_and_its_percentage(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = REPEATS(990, 1000, 1010);
	AUTO(profile) struct profile *slower = REPEATS(1090, 1100, 1110);
	AUTO(profile) struct profile *erratic = REPEATS(800, 1100, 1400);
	AUTO_JSON json_t *unsure = compare_as(baseline, erratic, gate_at(5, NULL));

	assert_comparison_as(baseline, slower, gate_at(9.9, NULL),
			     "{'gate': {'result': 'failed'}}");
	assert_comparison_as(baseline, slower, gate_at(10, NULL), "{'gate': {'result': 'passed'}}");
	assert_comparison_as(slower, baseline, gate_at(0, NULL), "{'gate': {'result': 'passed'}}");
	assert_json(unsure, "gate.result", "'passed'");
	assert_json_contains(unsure, "gate.text", "noise could hide up to");
}

static void failing_sooner_does_not_pass_the_gate(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main", 1000);
	AUTO(profile) struct profile *candidate = run_of("main", 10);

	baseline->executions.items[0].status = 1;
	candidate->executions.items[0].status = 1;
	assert_comparison_as(baseline, baseline, gate_at(5, NULL),
			     "{'gate': {'result': 'passed'}}");
	assert_comparison_as(baseline, candidate, gate_at(5, NULL),
			     "{'gate': {'result': 'not-comparable'}}");
	/* So a shell reports a crash. */
	baseline->executions.items[0].status = 128 + SIGSEGV;
	assert_comparison(baseline, baseline, "verdict", "'not-comparable'");
}

static void add_counter(struct profile *profile, uint32_t execution, const char *name,
			int64_t value)
{
	VECTOR_PUSH(&profile->counters,
		    (struct counter){execution, profile_intern(profile, name),
				     profile_intern(profile, "count"), .value = value});
}

static void times_and_counters_are_judged_without_samples(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = sketch_create();
	AUTO(profile) struct profile *candidate = sketch_create();

	baseline->executions.items[0].elapsed_ns = 200000000;
	candidate->executions.items[0].elapsed_ns = 400000000;
	add_counter(baseline, 0, "instructions", 9000000);
	add_counter(candidate, 0, "instructions", 6000000);
	add_counter(candidate, 0, "branches", 1);
	assert_comparison_as(
		baseline, candidate, gate_at(50, "elapsed"),
		"{'change': 1, 'noise_source': 'assumed', 'gate': {'result': 'failed'},"
		" 'measure': {'name': 'elapsed'}, 'metric': {'name': 'cpu-time'}, 'measures':"
		" ['cpu-time', 'elapsed', 'user-time', 'system-time', 'instructions']}");
	baseline->executions.items[0].user_ns = candidate->executions.items[0].user_ns = 1000000;

	AUTO_JSON json_t *waiting = compare_as(baseline, candidate, gate_at(50, "elapsed"));

	assert_json_contains(waiting, "notes.0", "CPU time does not explain");
	assert_comparison_as(baseline, candidate, gate_at(0, "instructions"),
			     "{'verdict': 'faster'}");
	assert_comparison_as(baseline, candidate, gate_at(0, "system"), "{'change': 0}");
	assert_comparison_as(baseline, candidate, gate_at(0, "branches"),
			     "{'reasons': ['The baseline has no value for branches']}");
}

static void counters_are_per_execution_and_need_every_one(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = REPEATS(100);
	AUTO(profile) struct profile *candidate = REPEATS(100, 100);

	add_counter(baseline, 0, "faults", 50);
	add_counter(candidate, 0, "faults", 60);
	assert_comparison(baseline, candidate, "counters.3", "{'baseline': 50, 'candidate': null}");
	add_counter(candidate, 1, "faults", 80);
	assert_comparison(baseline, candidate, "counters.3", "{'baseline': 50, 'candidate': 70}");
}

static struct compare_request on_scale(const char *scale)
{
	return (struct compare_request){{.scale = scale}};
}

static void no_scale_hides_that_a_program_takes_longer(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main", 1000);
	AUTO(profile) struct profile *candidate = run_of("main", 2000);
	json_t *comparison = NULL;

	assert_comparison_as(
		baseline, candidate, on_scale("share"),
		"{'change': 1, 'rows': [{'baseline': 1, 'candidate': 1, 'significant': false}]}");
	assert_comparison_as(
		baseline, candidate, on_scale("second"),
		"{'change': 1, 'candidate_total': 1000000000, 'measure': {'scale': 'execution'}}");
	assert_fails(query_compare(baseline, candidate,
				   &(struct compare_request){{.scale = "work"}}, &comparison),
		     ERROR_INVALID, "no work count");
	assert_fails(query_compare(baseline, candidate, &(struct compare_request){{.scale = "ell"}},
				   &comparison),
		     ERROR_INVALID, "ell");
}

static void windows_of_any_length_compare_per_second(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = attached_run(1000, 2000, ENDING_DURATION);
	AUTO(profile) struct profile *longer = attached_run(2000, 8000, ENDING_DURATION);
	const char *faster =
		"{'verdict': 'faster', 'change': -0.5, 'measure': {'scale': 'second'}}";

	assert_comparison_as(baseline, longer, on_scale("second"), faster);
	assert_comparison_as(baseline, longer, on_scale("share"), faster);
	assert_comparison_as(baseline, baseline, gate_at(5, "elapsed"),
			     "{'verdict': 'not-comparable'}");
}

static void work_counts_decide_the_verdict(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = attached_run(2000, 4000, ENDING_DURATION);
	AUTO(profile) struct profile *candidate = attached_run(1000, 9000, ENDING_DURATION);

	sketch_set_fact(baseline, "work", "{'count': 400, 'unit': 'requests'}");
	sketch_set_fact(candidate, "work", "{'count': 100, 'unit': 'requests'}");
	assert_comparison(baseline, candidate, "",
			  "{'change': 1, 'rows': [{'candidate': 1000000000}]}");
	assert_comparison_as(baseline, candidate, on_scale("work"),
			     "{'change': 1, 'notes': [], 'rows': [{'baseline': 5000000, "
			     "'candidate': 10000000}]}");
	assert_comparison_as(baseline, candidate, (struct compare_request){{.work = {0, 200}}},
			     "{'change': 0}");
	sketch_set_fact(candidate, "work", "{'count': 100, 'unit': 'rows'}");
	assert_comparison_as(baseline, candidate, on_scale("work"),
			     "{'reasons': ['The baseline counts its work in requests, but the "
			     "candidate in rows']}");
}

static void a_program_cut_short_needs_its_work_counted_afterwards(void **state UNUSED)
{
	AUTO(profile) struct profile *server = run_of("main", 1000);

	server->executions.items[0].ending = ENDING_DURATION;
	sketch_set_fact(server, "work", "{'count': 400}");
	sketch_set_fact(server, "task", "{'work_count': 400}");
	assert_comparison(server, server, "verdict", "'not-comparable'");
	assert_comparison_as(server, server, (struct compare_request){{.work = {350, 175}}},
			     "{'change': 1}");
}

static void totals_are_not_judged_if_one_run_lacks_stacks(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main > work", 1000);
	AUTO(profile) struct profile *candidate = run_of("work", 1000);

	sketch_set_fact(baseline, "recording", "{'call_stack': 'dwarf'}");
	sketch_set_fact(candidate, "recording", "{'call_stack': 'none'}");

	AUTO_JSON json_t *stackless = compare(baseline, candidate);

	assert_json(stackless, "",
		    "{'verdict': 'within-noise', 'counts': {'total_significant': 0}}");
	assert_json(stackless, "rows.0", "{'function': 'work', 'total_noise': null}");
	assert_json_contains(stackless, "notes.0",
			     "The candidate was recorded without call stacks");
	sketch_set_fact(candidate, "recording", "{'call_stack': 'fp'}");

	AUTO_JSON json_t *otherwise = compare(baseline, candidate);

	assert_json(otherwise, "counts.total_significant", "1");
	assert_json_contains(otherwise, "notes.0", "dwarf in the baseline and fp in the candidate");
}

static void set_build(struct profile *profile, const char *build_id)
{
	VECTOR_EACH(module, &profile->modules)
		module->build_id = string_pool_intern(&profile->strings, build_id);
}

static void a_difference_within_one_build_is_pointed_out(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = run_of("main", 1000);
	AUTO(profile) struct profile *candidate = run_of("main", 2000);

	assert_comparison(baseline, candidate, "notes", "[]");
	set_build(baseline, "aa");
	set_build(candidate, "bb");
	assert_comparison(baseline, candidate, "notes", "[]");
	set_build(candidate, "aa");
	assert_comparison(baseline, baseline, "notes", "[]");

	AUTO_JSON json_t *comparison = compare(baseline, candidate);

	assert_json_contains(comparison, "notes.0", "binaries are the same in both runs");
}

static void work_counts_are_read_as_when_recording(void **state UNUSED)
{
	double count = 0;

	assert_succeeds(work_count_parse(" 2.5k", "work", &count));
	assert_true(count == 2500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(repeats_give_welchs_interval),
		cmocka_unit_test(repeats_that_agree_exactly_still_have_noise),
		cmocka_unit_test(a_failure_in_any_execution_is_named),
		cmocka_unit_test(the_gate_needs_a_change_past_both_noise_and_its_percentage),
		cmocka_unit_test(failing_sooner_does_not_pass_the_gate),
		cmocka_unit_test(times_and_counters_are_judged_without_samples),
		cmocka_unit_test(counters_are_per_execution_and_need_every_one),
		cmocka_unit_test(no_scale_hides_that_a_program_takes_longer),
		cmocka_unit_test(windows_of_any_length_compare_per_second),
		cmocka_unit_test(work_counts_decide_the_verdict),
		cmocka_unit_test(a_program_cut_short_needs_its_work_counted_afterwards),
		cmocka_unit_test(totals_are_not_judged_if_one_run_lacks_stacks),
		cmocka_unit_test(a_difference_within_one_build_is_pointed_out),
		cmocka_unit_test(work_counts_are_read_as_when_recording),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
