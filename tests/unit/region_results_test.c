/* The filter, the list and the comparison of marked regions, on sketches. */
#include <string.h>

#include "core/query/regions/regions.h"
#include "tests/unit/comparing.h"
#include "tests/unit/naive.h"
#include "tests/unit/wait_sketch.h"

enum {
	CASE_COUNT = 200
};

static uint32_t add_label(struct profile *profile, const char *region, uint32_t rest)
{
	return (uint32_t)VECTOR_PUSH(&profile->label_sets,
				     (struct label_set){profile_intern(profile, REGION_LABEL),
							profile_intern(profile, region), rest});
}

/* Adds one call, which only runs, to the last execution and to a thread of its own. */
static struct region_time *add_region(struct profile *profile, const char *name, const char *parent,
				      int64_t wall_ms)
{
	uint32_t execution = (uint32_t)profile->executions.count - 1;
	uint32_t thread =
		(uint32_t)VECTOR_PUSH(&profile->threads, (struct thread){execution, 1, 1});

	VECTOR_PUSH(&profile->regions,
		    (struct region_time){execution, thread, profile_intern(profile, name),
					 profile_intern(profile, parent), .calls = 1,
					 .wall_ns = wall_ms * MS, .running_ns = wall_ms * MS,
					 .stall_source = SOURCE_UNAVAILABLE});
	return &VECTOR_LAST(&profile->regions);
}

static void add_count(struct profile *profile, const char *event, uint32_t thread, int64_t value)
{
	VECTOR_PUSH(&profile->event_counts,
		    (struct event_count){.execution = (uint32_t)profile->executions.count - 1,
					 .event = profile_intern(profile, event),
					 .thread = thread,
					 .region = VECTOR_LAST(&profile->regions).region,
					 .value = value,
					 .coverage = 1});
}

static void assert_regions(const struct profile *profile, struct selection selection,
			   const char *path, const char *expected)
{
	AUTO_JSON json_t *answer = NULL;

	assert_succeeds(query_regions(profile, &(struct regions_request){selection}, &answer));
	assert_json(answer, path, expected);
}

static bool is_inside(const struct profile *profile, const struct sample *sample, const char *name)
{
	for (uint32_t at = sample->labels; at != NO_INDEX;
	     at = profile->label_sets.items[at].rest) {
		if (text_equals(profile_string(profile, profile->label_sets.items[at].value), name))
			return true;
	}
	return false;
}

static void the_filter_agrees_with_the_naive_model(void **state UNUSED)
{
	static const char *const names[] = {"a", "a, b=c", "A", " \"größe\" "};

	for (uint64_t i = 0; i < CASE_COUNT; i++) {
		uint64_t seed = i;
		AUTO(profile) struct profile *profile = sketch_random(&seed);
		AUTO(naive_selection) struct naive_selection naive = {0};
		AUTO_JSON json_t *report = NULL;
		const char *name = names[random_below(&seed, ARRAY_LENGTH(names))];
		int64_t total = 0;

		for (size_t j = 0; j < 2 * ARRAY_LENGTH(names); j++)
			add_label(profile, names[j / 2], (uint32_t)random_below(&seed, j + 1) - 1);
		naive_selection_init(&naive, profile, &seed);
		naive.selection.region = name;
		VECTOR_EACH(sample, &profile->samples) {
			sample->labels =
				(uint32_t)random_below(&seed, profile->label_sets.count + 1) - 1;
			if (is_inside(profile, sample, name) &&
			    naive_stack_of(&naive, profile, sample).depth)
				total += sample->weight;
		}
		assert_succeeds(
			query_report(profile, &(struct report_request){naive.selection}, &report));
		assert_int_equal(json_get_integer(report, "total"), total);
		assert_string_equal(json_get_text(report, "region"), name);
	}
}

static struct error *ask_for(const struct profile *profile, const char *region)
{
	AUTO_JSON json_t *answer = NULL;

	return query_regions(profile, &(struct regions_request){{.region = region}}, &answer);
}

static void names_are_found_as_people_type_them(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	assert_fails(ask_for(profile, "solve"), ERROR_NOT_FOUND, "no region \"solve\"");
	add_region(profile, "Solve it", NULL, 1);
	add_region(profile, "io", NULL, 2);
	add_region(profile, "IO", NULL, 3);
	add_region(profile, "caf\xe9", NULL, 4);
	assert_regions(profile, (struct selection){.region = " 'solve IT'\r\n"}, "regions",
		       "[{'name': 'Solve it'}]");
	assert_regions(profile, (struct selection){.region = "IO "}, "regions", "[{'name': 'IO'}]");
	assert_succeeds(ask_for(profile, "caf\ufffd"));

	AUTO(error) struct error *error = ask_for(profile, "Io");

	assert_non_null(strstr(error->remedy, "\"Solve it\", \"io\", \"IO\""));
}

static void regions_follow_their_parents_even_in_a_circle(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	add_region(profile, "short", "outer", 1);
	add_region(profile, "hen", "egg", 90);
	add_region(profile, "egg", "hen", 80);
	add_region(profile, "leaf", "long", 2);
	add_region(profile, "long", "outer", 30);
	add_region(profile, "outer", NULL, 20);
	add_region(profile, "self", "self", 5);
	assert_regions(profile, (struct selection){0}, "regions",
		       "[{'name': 'outer', 'depth': 0}, {'name': 'long', 'depth': 1},"
		       " {'name': 'leaf', 'depth': 2}, {'name': 'short', 'depth': 1},"
		       " {'name': 'hen', 'depth': 0}, {'name': 'egg', 'depth': 1},"
		       " {'name': 'self', 'depth': 0}]");
}

static void threads_and_executions_add_up(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(100);

	add_region(profile, "work", NULL, 60)->calls = 4;
	VECTOR_LAST(&profile->regions).recursive_calls = 3;
	add_region(profile, "work", NULL, 90);
	wait_sketch_add_execution(profile, 100);
	add_region(profile, "work", NULL, 30)->cut_calls = 1;
	assert_regions(profile, (struct selection){0}, "regions.0",
		       "{'calls': 6, 'cut_calls': 1, 'wall_ns': 180000000, 'per_call_ns': 60000000,"
		       " 'thread_count': 2, 'longest_thread_ns': 120000000, 'share': null,"
		       " 'threads': [{'thread_id': 1}, {'thread_id': 0}, {'execution': 2}],"
		       " 'repeats': {'values': [150000000, 30000000], 'mean': 90000000}}");
	assert_regions(profile, (struct selection){.execution = "2"}, "regions.0",
		       "{'wall_ns': 30000000, 'share': 0.3, 'repeats': null}");
	assert_regions(profile, (struct selection){.threads = "0"}, "regions.0.wall_ns",
		       "60000000");
}

static void what_is_not_known_is_never_zero(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	struct region_time *row = add_region(profile, "work", NULL, 10);

	row->running_ns = 6;
	row->waiting_ns[REASON_UNKNOWN] = 4;
	row->wait_source = SOURCE_UNAVAILABLE;
	assert_regions(profile, (struct selection){0}, "regions.0.parts",
		       "[{'name': 'running', 'ns': 6}, {'name': 'memory-stall', 'ns': null},"
		       " {'name': 'cpu', 'ns': null}, {'ns': null}, {'ns': null}, {'ns': null},"
		       " {'name': 'unknown', 'ns': 4, 'source': 'measured'}]");
	row->memory_stall_ns = 2;
	row->stall_source = SOURCE_ESTIMATED;
	row->wait_source = SOURCE_MEASURED;
	row->waiting_ns[REASON_UNKNOWN] = 0;
	row->waiting_ns[REASON_DISK] = 4;
	assert_regions(
		profile, (struct selection){0}, "regions.0.parts",
		"[{'ns': 4, 'source': 'estimated'}, {'ns': 2, 'source': 'estimated'},"
		" {'name': 'cpu', 'ns': 0}, {'ns': 0}, {'name': 'disk', 'ns': 4}, {'ns': 0}]");
}

static void counts_give_metrics_and_count_once(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();
	AUTO_JSON json_t *answer = NULL;

	add_region(profile, "work", NULL, 10);
	add_region(profile, "work", NULL, 10);
	add_count(profile, "cycles", 0, 100);
	add_count(profile, "cycles", 1, 300);
	add_count(profile, "cycles", NO_INDEX, 400);
	add_count(profile, "instructions", NO_INDEX, 1000);
	assert_regions(profile, (struct selection){.threads = "1"}, "regions.0.counters",
		       "[{'name': 'cycles', 'value': 300}]");
	assert_succeeds(query_regions(profile, &(struct regions_request){0}, &answer));
	assert_json(answer, "regions.0.counters", "[{'value': 400}, {'value': 1000}]");
	assert_json(answer, "regions.0.metrics.0", "{'name': 'ipc', 'value': 2.5}");
}

/* Three executions, whose region takes `solve_ms` and then `step_ms` more each time. */
static struct profile *repeated_run(unsigned start_ms, int64_t solve_ms, int64_t step_ms)
{
	struct profile *profile = sketch_create();

	for (int i = 0; i < 3; i++) {
		if (i)
			wait_sketch_add_execution(profile, 0);
		sketch_add(profile, "main > start_up", start_ms);
		add_region(profile, "solve", NULL, solve_ms + i * step_ms);
		add_count(profile, "page-faults", NO_INDEX, 1000 * solve_ms);
	}
	return profile;
}

static struct compare_request gate_on(const char *region, const char *metric)
{
	struct compare_request request = gate_at(5, metric);

	request.pairing.selection.region = region;
	return request;
}

static void the_verdict_is_of_the_region(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = repeated_run(900, 99, 1);
	AUTO(profile) struct profile *slower = repeated_run(100, 149, 1);
	AUTO(profile) struct profile *noisy = repeated_run(100, 50, 100);

	assert_comparison_as(
		baseline, slower, gate_on(NULL, NULL),
		"{'verdict': 'faster', 'region': null, 'regions': [{'name': 'solve',"
		" 'baseline': 100000000, 'candidate': 150000000, 'significant': true}]}");
	assert_comparison_as(baseline, slower, gate_on("solve", NULL),
			     "{'verdict': 'slower', 'change': 0.5, 'gate': {'result': 'failed'},"
			     " 'measure': {'name': 'region-time',"
			     " 'baseline_values': [99000000, 100000000, 101000000]}}");
	assert_comparison_as(baseline, slower, gate_on("solve", "elapsed"), "{'change': 0.5}");
	assert_comparison_as(baseline, slower, gate_on("solve", "page-faults"),
			     "{'measure': {'baseline': 99000, 'candidate': 149000}}");
	assert_comparison_as(baseline, noisy, gate_on("solve", NULL),
			     "{'verdict': 'within-noise', 'gate': {'result': 'passed'}}");
}

static struct error *try_comparing(const struct profile *baseline, const struct profile *candidate,
				   struct compare_request request)
{
	AUTO_JSON json_t *comparison = NULL;

	return query_compare(baseline, candidate, &request, &comparison);
}

static void a_doubtful_region_does_not_pass(void **state UNUSED)
{
	AUTO(profile) struct profile *baseline = repeated_run(10, 100, 1);
	AUTO(profile) struct profile *candidate = repeated_run(10, 50, 1);

	add_region(baseline, "gone", NULL, 1);
	assert_fails(try_comparing(baseline, candidate, gate_on("gone", NULL)), ERROR_NOT_FOUND,
		     "The candidate has no region \"gone\"");
	assert_fails(try_comparing(baseline, candidate, gate_on("solve", "user-time")),
		     ERROR_INVALID, "The region has no metric");
	assert_comparison(baseline, candidate, "regions.1",
			  "{'name': 'gone', 'candidate': null, 'significant': false}");

	add_region(candidate, "solve", NULL, 1);

	AUTO_JSON json_t *comparison = compare_as(baseline, candidate, gate_on("solve", NULL));

	assert_json_contains(comparison, "notes.0", "calls differ, 1.3 against 1");
	assert_json_contains(comparison, "notes.1", "summed over its threads, 2 against 1");
	sketch_set_fact(candidate, "warnings", "[{'kind': 'regions-dropped', 'message': 'Lost'}]");
	assert_comparison_as(baseline, candidate, gate_on("solve", NULL),
			     "{'verdict': 'not-comparable', 'gate': {'result': 'not-comparable'}}");
	assert_regions(candidate, (struct selection){0}, "problems", "[{'message': 'Lost'}]");
}

static void a_filter_leaves_out_other_waits_and_states(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(100);
	const struct selection selection = {.region = "save", .labels = "reason=disk"};
	AUTO_JSON json_t *timeline = NULL;

	wait_sketch_thread(profile, "app");
	wait_sketch_wait(profile, "main > load", "disk read", 0, 40);
	wait_sketch_wait(profile, "main > save", "disk fsync", 40, 20);
	wait_sketch_wait(profile, "main > save", "lock futex", 60, 10);
	for (size_t i = 1; i < profile->samples.count; i++)
		profile->samples.items[i].labels =
			add_label(profile, "save", profile->samples.items[i].labels);

	AUTO_JSON json_t *waits = waits_of(profile, selection);

	assert_json(waits, "", "{'total': 20000000, 'syscalls': [{'syscall': 'fsync'}]}");
	assert_succeeds(query_timeline(profile, &(struct timeline_request){selection, .buckets = 2},
				       &timeline));
	assert_json(timeline, "all", "{'values': [10000000, 10000000], 'states': null}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_filter_agrees_with_the_naive_model),
		cmocka_unit_test(names_are_found_as_people_type_them),
		cmocka_unit_test(regions_follow_their_parents_even_in_a_circle),
		cmocka_unit_test(threads_and_executions_add_up),
		cmocka_unit_test(what_is_not_known_is_never_zero),
		cmocka_unit_test(counts_give_metrics_and_count_once),
		cmocka_unit_test(the_verdict_is_of_the_region),
		cmocka_unit_test(a_doubtful_region_does_not_pass),
		cmocka_unit_test(a_filter_leaves_out_other_waits_and_states),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
