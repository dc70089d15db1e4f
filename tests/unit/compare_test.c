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

static struct compare_request gate_at(double percent, const char *metric)
{
	return (struct compare_request){
		{{metric}}, .has_gate = true, .fail_above_percent = percent};
}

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
		baseline, candidate, (struct compare_request){.search = "APP.C", .sort = "-name"},
		"{'counts': {'new': 1}, 'rows': [{'function': 'stays'}, {'function': 'shrinks'}]}");
	assert_comparison_as(baseline, candidate, (struct compare_request){.has_id = true, .id = 1},
			     "{'rows': [{'function': 'stays'}]}");
	assert_fails(query_compare(baseline, candidate, &(struct compare_request){.sort = "size"},
				   &comparison),
		     ERROR_INVALID, "size");
}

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
		cmocka_unit_test(rows_account_for_all_of_both_runs),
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
		cmocka_unit_test(settings_machines_and_binaries_that_differ_are_listed),
		cmocka_unit_test(rows_are_chosen_and_sorted_before_the_limit),
		cmocka_unit_test(a_run_differs_nowhere_from_itself),
		cmocka_unit_test(swapping_the_runs_keeps_the_noise_and_the_sums),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
