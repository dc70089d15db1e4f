/* Verdicts on wait runs. */
#include "tests/unit/comparing.h"
#include "tests/unit/wait_sketch.h"

/* One thread, which waits once in each execution and then runs for `running_ms`. */
static struct profile *run_waiting(const char *labels, const int64_t *lengths_ms,
				   int64_t running_ms)
{
	struct profile *profile = wait_sketch_create(lengths_ms[0] + running_ms);

	for (size_t i = 0; lengths_ms[i]; i++) {
		if (i > 0)
			wait_sketch_add_execution(profile, lengths_ms[i] + running_ms);
		wait_sketch_thread(profile, "app");
		wait_sketch_wait(profile, "main > pause", labels, 0, lengths_ms[i]);
		wait_sketch_run(profile, "main > work", lengths_ms[i], running_ms);
	}
	return profile;
}

#define RUN(labels, ...) run_waiting(labels, (const int64_t[]){__VA_ARGS__, 0}, 10)

static void assert_verdict(struct profile *owned_baseline, struct profile *owned_candidate,
			   const char *expected)
{
	AUTO(profile) struct profile *baseline = owned_baseline;
	AUTO(profile) struct profile *candidate = owned_candidate;

	assert_comparison_as(baseline, candidate, gate_at(5, NULL), expected);
}

static void one_long_wait_is_no_single_sample(void **state UNUSED)
{
	assert_verdict(
		RUN("sleep", 3000), RUN("sleep", 3300),
		"{'verdict': 'slower', 'noise_source': 'assumed', 'gate': {'result': 'failed'},"
		" 'wait_reasons': [{'reason': 'sleep', 'significant': true}],"
		" 'rows': [{'function': 'pause', 'significant': true}, {}]}");
	assert_verdict(RUN("sleep", 3000), RUN("sleep", 3020), "{'verdict': 'within-noise'}");
	assert_verdict(RUN("sleep", 1), RUN("sleep", 3), "{'verdict': 'within-noise'}");
}

static void reasons_vary_by_their_nature(void **state UNUSED)
{
	assert_verdict(RUN("disk", 1000), RUN("disk", 1400), "{'verdict': 'within-noise'}");
	assert_verdict(RUN("disk", 1000), RUN("disk", 200), "{'verdict': 'faster'}");
	assert_verdict(RUN("cpu", 1000), RUN("cpu", 200), "{'verdict': 'within-noise'}");
}

/* Of a machine with one CPU, beyond the program's own running. */
static struct profile *with_other_load(struct profile *profile, double share)
{
	int64_t elapsed_ns = profile->executions.items[0].elapsed_ns;
	int64_t busy_ns =
		(int64_t)(share * (double)elapsed_ns) + profile->thread_times.items[0].running_ns;
	const char *const names[] = {"machine.user-time", "machine.idle-time"};
	const int64_t values[] = {busy_ns, elapsed_ns - busy_ns};

	for (uint32_t i = 0; i < ARRAY_LENGTH(names); i++) {
		VECTOR_PUSH(&profile->series, (struct series){profile_intern(profile, names[i])});
		VECTOR_PUSH(&profile->readings,
			    (struct series_reading){i, 0, elapsed_ns, elapsed_ns, values[i]});
	}
	return profile;
}

static void a_busy_machine_widens_the_noise(void **state UNUSED)
{
	assert_verdict(with_other_load(RUN("cpu", 1000), 0), with_other_load(RUN("cpu", 500), 0),
		       "{'verdict': 'faster'}");
	assert_verdict(with_other_load(RUN("cpu", 1000), 0.8), with_other_load(RUN("cpu", 500), 0),
		       "{'verdict': 'within-noise'}");
}

static struct profile *crowded_run(int64_t lock_ms, int64_t runnable_ms)
{
	struct profile *profile = wait_sketch_create(lock_ms + runnable_ms);

	wait_sketch_thread(profile, "app");
	wait_sketch_wait(profile, "main > add", "lock", 0, lock_ms);
	wait_sketch_wait(profile, "main > work", "cpu", lock_ms, runnable_ms);
	return profile;
}

static void runnable_time_does_not_hide_a_lock_that_is_gone(void **state UNUSED)
{
	assert_verdict(crowded_run(1700, 1400), crowded_run(1, 1000), "{'verdict': 'faster'}");
	assert_verdict(crowded_run(1700, 1400), crowded_run(1, 2800),
		       "{'verdict': 'within-noise', 'wait_reasons': [{'significant': true}, {}]}");
	assert_verdict(crowded_run(1700, 4000), crowded_run(1500, 1000),
		       "{'verdict': 'within-noise'}");
}

static void repeats_replace_the_assumption(void **state UNUSED)
{
	assert_verdict(RUN("disk", 1000, 1010, 990), RUN("disk", 1500, 1510, 1490),
		       "{'verdict': 'slower', 'noise_source': 'repeats'}");
	assert_verdict(RUN("sleep", 1000, 2000, 500), RUN("sleep", 1500, 900, 2200),
		       "{'verdict': 'within-noise'}");
	assert_verdict(RUN("cpu", 100, 101, 99), RUN("cpu", 130, 131, 129),
		       "{'verdict': 'within-noise'}");
}

static void spinning_instead_of_waiting_is_no_gain(void **state UNUSED)
{
	assert_verdict(RUN("lock", 300), run_waiting("lock", (const int64_t[]){10, 0}, 900),
		       "{'verdict': 'not-comparable', 'gate': {'result': 'not-comparable'}}");
}

static void a_reason_may_vanish(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = RUN("lock", 300);
	AUTO(profile) struct profile *candidate = RUN("sleep", 400);

	assert_comparison_as(baseline, candidate,
			     (struct compare_request){{{.labels = "reason=lock"}}},
			     "{'verdict': 'faster', 'candidate_total': 0}");
}

static void lost_time_widens_the_noise(void **state UNUSED)
{
	struct profile *candidate = RUN("sleep", 700);

	candidate->thread_times.items[0].to_ns += (int64_t)300 * MS;
	assert_verdict(RUN("sleep", 1000), candidate, "{'verdict': 'within-noise'}");
}

static void another_analysis_needs_a_common_metric(void **state UNUSED)
{
	AUTO(profile) struct profile *waiting = RUN("sleep", 300);
	AUTO(profile) struct profile *hotspot = run_of("main > work", 10);
	AUTO_JSON json_t *forward = compare(waiting, hotspot);
	AUTO_JSON json_t *backward = compare(hotspot, waiting);
	AUTO_JSON json_t *chosen = compare_as(hotspot, waiting, gate_at(5, "cpu-time"));

	assert_json_contains(forward, "reasons.0", "Only the baseline is a wait analysis");
	assert_json_contains(backward, "reasons.0", "Only the candidate is a wait analysis");
	assert_json(chosen, "", "{'verdict': 'within-noise', 'wait_reasons': null, 'idle': null}");
	assert_json_contains(chosen, "notes.0", "context switches");
}

static void root_and_a_user_compare_only_in_total(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = RUN("disk", 1000);
	AUTO(profile) struct profile *candidate = RUN("unknown", 100);

	sketch_set_fact(baseline, "recording", "{'range': 'all', 'wait_stacks': 'switches'}");
	sketch_set_fact(candidate, "recording", "{'range': 'user', 'wait_stacks': 'polls'}");
	assert_comparison(baseline, candidate, "",
			  "{'verdict': 'faster', 'counts': {'significant': 0},"
			  " 'wait_reasons': [{'noise': null}, {'noise': null}]}");
	assert_comparison_as(baseline, candidate, gate_at(5, "wall-time"),
			     "{'verdict': 'not-comparable'}");
	assert_comparison_as(baseline, candidate,
			     (struct compare_request){{{.labels = "reason=disk"}}},
			     "{'verdict': 'not-comparable'}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_long_wait_is_no_single_sample),
		cmocka_unit_test(reasons_vary_by_their_nature),
		cmocka_unit_test(a_busy_machine_widens_the_noise),
		cmocka_unit_test(runnable_time_does_not_hide_a_lock_that_is_gone),
		cmocka_unit_test(repeats_replace_the_assumption),
		cmocka_unit_test(spinning_instead_of_waiting_is_no_gain),
		cmocka_unit_test(a_reason_may_vanish),
		cmocka_unit_test(lost_time_widens_the_noise),
		cmocka_unit_test(another_analysis_needs_a_common_metric),
		cmocka_unit_test(root_and_a_user_compare_only_in_total),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
