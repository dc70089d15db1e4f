/* The answers about one wait run. */
#include "tests/unit/wait_sketch.h"

#define LOCK_CALL " + std::mutex::lock|/usr/include/c++/12/mutex|99 > futex_wait|-||libc.so.6"

static struct profile *sample_run(void)
{
	struct profile *profile = wait_sketch_create(100);

	wait_sketch_thread(profile, "writer");
	wait_sketch_run(profile, "main > work", 0, 10);
	wait_sketch_wait(profile,
			 "main > flush|log.c|7 > fsync|-||libc.so.6 > io_schedule|-||[kernel]",
			 "disk fsync", 10, 60);
	wait_sketch_wait(profile, "main > work", "cpu", 70, 4);
	wait_sketch_wait(profile, "main > put|app.c|20" LOCK_CALL, "lock futex table", 80, 10);
	wait_sketch_thread(profile, "reader");
	wait_sketch_wait(profile, "run > get|app.c|30" LOCK_CALL, "lock futex table", 0, 20);
	wait_sketch_wait(profile, "run > get|app.c|30" LOCK_CALL, "lock futex table", 20, 5);
	VECTOR_LAST(&profile->samples).waits = 0;
	wait_sketch_wait(profile, "run > log|app.c|40" LOCK_CALL, "lock futex", 30, 2);
	wait_sketch_wait(profile, "run > take", "condition futex", 50, 50);
	return profile;
}

static json_t *report_of(const struct profile *profile, struct report_request request)
{
	json_t *report = NULL;

	assert_succeeds(query_report(profile, &request, &report));
	return report;
}

static void locks_rank_with_their_call_sites(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sample_run();
	AUTO_JSON json_t *waits = waits_of(profile, (struct selection){0});

	assert_json(waits, "locks",
		    "[{'lock': 'table', 'total': 35000000, 'waits': 2, 'mean_ns': 17500000,"
		    "  'longest_ns': 25000000, 'threads': 2,"
		    "  'sites': [{'function': 'get', 'line': 30, 'total': 25000000, 'waits': 1},"
		    "            {'function': 'put', 'line': 20}]},"
		    " {'lock': null, 'total': 2000000}]");
	assert_json(waits, "sites.0", "{'function': 'flush', 'file': 'log.c', 'reason': 'disk'}");
	assert_json(
		waits, "syscalls",
		"[{'syscall': 'fsync', 'total': 60000000},"
		" {'syscall': 'futex', 'reason': 'lock', 'total': 37000000, 'idle_ns': 50000000}]");

	AUTO_JSON json_t *unnamed = report_of(
		profile, (struct report_request){
				 {.within = json_string_value(json_at(waits, "locks.1.within"))}});

	assert_json(unnamed, "total", "2000000");
}

static void threads_have_states_and_delays(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sample_run();
	AUTO_JSON json_t *whole = waits_of(profile, (struct selection){0});
	AUTO_JSON json_t *part =
		waits_of(profile, (struct selection){.from = "60ms", .to = "85ms", .threads = "0"});

	assert_json(whole, "threads",
		    "[{'thread': 'writer', 'running_ns': 26000000, 'runnable_ns': 4000000,"
		    "  'blocked_ns': 70000000, 'delays': 1, 'mean_delay_ns': 4000000},"
		    " {'thread': 'reader', 'idle_ns': 50000000, 'mean_delay_ns': null,"
		    "  'reasons': {'lock': 27000000}}]");
	assert_json(part, "",
		    "{'total': 19000000, 'waits': 3, 'thread_count': 1, 'states': {'lifetime_ns':"
		    " 25000000, 'running_ns': 6000000, 'runnable_ns': 4000000, 'blocked_ns': "
		    "15000000}}");
}

static void a_range_counts_the_waits_that_reach_into_it(void **state UNUSED)
{
	/* The reader's wait is two samples, which meet at 20 ms. */
	static const char *const ranges[][2] = {
		{"18ms", "22ms"}, {"20ms", "24ms"}, {"21ms", "25ms"}};
	AUTO(profile) struct profile *profile = sample_run();

	for (size_t i = 0; i < ARRAY_LENGTH(ranges); i++) {
		AUTO_JSON json_t *waits = waits_of(
			profile, (struct selection){.from = ranges[i][0], .to = ranges[i][1]});

		assert_json(waits, "locks.0",
			    "{'waits': 1, 'mean_ns': 4000000, 'longest_ns': 4000000}");
	}
}

static void wall_time_adds_running_to_waiting(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sample_run();
	AUTO_JSON json_t *report =
		report_of(profile, (struct report_request){{"wall-time"}, .by = "reason"});

	assert_json(report, "",
		    "{'total': 111000000, 'idle': {'total': 50000000, 'included': false},"
		    " 'metrics': [{'total': 151000000}, {'total': 161000000}, {'total': 10000000}],"
		    " 'rows': [{'reason': 'disk'}, {'reason': 'lock'},"
		    "          {'reason': 'running', 'self': 10000000}, {'reason': 'cpu'}]}");
	assert_json(report, "quality.problems", "[]");
}

static void wall_time_scales_samples_of_cycles(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sample_run();

	sketch_add_metric(profile, "cycles", "count", 3, 1);
	profile->metrics.items[2].base = 3;
	profile->metrics.items[2].scale = 0.5;
	VECTOR_EACH(sample, &profile->samples)
		sample->metric += sample->metric == 2;

	AUTO_JSON json_t *report = report_of(profile, (struct report_request){{"wall-time"}});

	assert_json(report, "total", "106000000");
	assert_json(report, "metrics.1.total", "156000000");
}

static void labels_select(void **state UNUSED)
{
	static const char *const cases[][2] = {
		{"reason=lock", "37000000"},
		{" reason = lock , disk ", "97000000"},
		{"reason=lock,reason=cpu", "41000000"},
		{"reason=lock,lock=table", "35000000"},
		{"reason=lock,lock=", "2000000"},
		{"lock=other", "0"},
		{"reason=condition", "0"},
	};
	AUTO(profile) struct profile *profile = sample_run();

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO_JSON json_t *waits =
			waits_of(profile, (struct selection){.labels = cases[i][0]});

		assert_json(waits, "total", cases[i][1]);
	}
}

static void bad_labels_are_named(void **state UNUSED)
{
	static const char *const texts[] = {"lock", "reason=locks", "colour=red"};
	AUTO(profile) struct profile *profile = sample_run();

	for (size_t i = 0; i < ARRAY_LENGTH(texts); i++) {
		json_t *waits = NULL;
		AUTO(error) struct error *error =
			query_waits(profile, &(struct waits_request){{.labels = texts[i]}}, &waits);

		assert_non_null(error);
		assert_string_equal(error->field, "labels");
	}
}

static void the_timeline_spreads_waits_and_has_states(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sample_run();
	AUTO_JSON json_t *timeline = NULL;

	assert_succeeds(
		query_timeline(profile, &(struct timeline_request){.buckets = 4}, &timeline));
	assert_json(timeline, "threads",
		    "[{'values': [15000000, 25000000, 24000000, 10000000],"
		    "  'states': {'running': [10000000, 0, 1000000, 15000000],"
		    "             'runnable': [0, 0, 4000000, 0],"
		    "             'disk': [15000000, 25000000, 20000000, 0]}},"
		    " {'values': [25000000, 2000000, 0, 0],"
		    "  'states': {'idle': [0, 0, 25000000, 25000000]}}]");
}

static void other_runs_have_no_waits(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add(profile, "main", 3);

	AUTO_JSON json_t *waits = waits_of(profile, (struct selection){0});

	assert_json(waits, "", "{'total': 0, 'idle': null, 'states': null, 'reasons': []}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(locks_rank_with_their_call_sites),
		cmocka_unit_test(threads_have_states_and_delays),
		cmocka_unit_test(a_range_counts_the_waits_that_reach_into_it),
		cmocka_unit_test(wall_time_adds_running_to_waiting),
		cmocka_unit_test(wall_time_scales_samples_of_cycles),
		cmocka_unit_test(labels_select),
		cmocka_unit_test(bad_labels_are_named),
		cmocka_unit_test(the_timeline_spreads_waits_and_has_states),
		cmocka_unit_test(other_runs_have_no_waits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
