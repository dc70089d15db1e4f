/* The counters query, and the report, findings and comparison of counted and simulated runs. */
#include <string.h>

#include "core/query/counters/counters.h"
#include "tests/unit/comparing.h"
#include "tests/unit/count_sketch.h"

#define WHOLE ((struct event_count){.thread = NO_INDEX, .coverage = 1})

static json_t *counters_of(const struct profile *profile, struct counters_request request)
{
	json_t *json = NULL;

	assert_succeeds(profile_validate(profile));
	assert_succeeds(query_counters(profile, &request, &json));
	return json;
}

static json_t *report_of(const struct profile *profile)
{
	json_t *json = NULL;

	assert_succeeds(query_report(profile, &(struct report_request){0}, &json));
	return json;
}

static void a_ratio_takes_its_events_from_one_group(void **state UNUSED)
{
	AUTO(profile) struct profile *run = counted_sketch("ipc branch-mpki l1d-load-mpki");
	struct event_count like = {.thread = NO_INDEX, .source = SOURCE_ESTIMATED};

	sketch_execution(run, 1, "L1-dcache-load-misses=-");
	like.group = 1;
	like.coverage = 0.75;
	sketch_count_like(run, like, "instructions=1000 cycles=500");
	like.group = 2;
	like.coverage = 0.25;
	sketch_count_like(run, like, "instructions=2000 branch-misses=8");

	AUTO_JSON json_t *json = counters_of(run, (struct counters_request){0});

	assert_json(json, "categories.0.metrics", "[{'value': 2, 'source': 'estimated'}]");
	assert_json(json, "categories.1.metrics",
		    "[{'value': null, 'state': 'unavailable', 'source': 'unavailable', "
		    "'note': 'L1-dcache-load-misses: This machine has no such counter'}]");
	assert_json(json, "categories.2.metrics",
		    "[{'value': 4, 'events': [{'value': 8}, {'value': 2000}]}]");
	assert_json(json, "events.0", "{'name': 'instructions', 'value': 1000, 'coverage': 0.75}");
}

static void executions_add_up_and_show_their_spread(void **state UNUSED)
{
	AUTO(profile) struct profile *run = counted_sketch("page-fault-rate");

	sketch_execution(run, 1, "page-faults=100");
	sketch_execution(run, 2, "page-faults=400");
	sketch_execution(run, 2, "page-faults=600");

	AUTO_JSON json_t *all = counters_of(run, (struct counters_request){0});
	AUTO_JSON json_t *one = counters_of(run, (struct counters_request){.execution = "3"});

	assert_json(all, "categories.0.metrics",
		    "[{'value': 220, 'spread': {'mean': 200, 'least': 100, 'most': 300, "
		    "'deviation': 100}}]");
	assert_json(all, "executions.1",
		    "{'metrics': {'page-fault-rate': 200}, 'events': {'page-faults': 400}}");
	assert_json(one, "categories.0.metrics", "[{'value': 300, 'spread': null}]");
}

static void threads_and_regions_have_their_own_values(void **state UNUSED)
{
	AUTO(profile) struct profile *run = counted_sketch("ipc");
	struct event_count like = WHOLE;
	json_t *none = NULL;

	sketch_execution(run, 1, "instructions=900 cycles=300");
	VECTOR_PUSH(&run->threads, (struct thread){.tid = 7});
	VECTOR_PUSH(&run->threads, (struct thread){.tid = 8});
	like.thread = 0;
	sketch_count_like(run, like, "instructions=0 cycles=0");
	like.thread = 1;
	sketch_count_like(run, like, "instructions=900 cycles=300");
	like.region = profile_intern(run, "solve");
	sketch_count_like(run, like, "instructions=50 cycles=100");

	AUTO_JSON json_t *whole = counters_of(run, (struct counters_request){0});
	AUTO_JSON json_t *part = counters_of(run, (struct counters_request){.region = "solve"});

	assert_json(whole, "",
		    "{'regions': ['solve'], 'threads': [{'tid': 8, 'metrics': {'ipc': 3}}, "
		    "{'tid': 7, 'metrics': {'ipc': null}, 'events': {'cycles': 0}}]}");
	assert_json(part, "",
		    "{'categories': [{'metrics': [{'value': 0.5}]}], 'threads': [{'tid': 8}]}");
	assert_fails(query_counters(run, &(struct counters_request){.region = "x"}, &none),
		     ERROR_NOT_FOUND, "region \"x\"");
}

static void add_series(struct profile *run, const char *name, int64_t first, int64_t second)
{
	uint32_t series =
		(uint32_t)VECTOR_PUSH(&run->series, (struct series){profile_intern(run, name)});

	VECTOR_PUSH(&run->readings,
		    (struct series_reading){series, 0, 500000000, 500000000, first});
	VECTOR_PUSH(&run->readings,
		    (struct series_reading){series, 0, 1000000000, 500000000, second});
}

static void metrics_follow_their_events_over_time(void **state UNUSED)
{
	AUTO(profile) struct profile *run = counted_sketch("ipc page-fault-rate");

	sketch_execution(run, 1, "instructions=600 cycles=200 page-faults=30");
	add_series(run, "event.instructions", 600, 0);
	add_series(run, "event.cycles", 200, 0);
	add_series(run, "event.page-faults", 10, 20);

	AUTO_JSON json_t *json = counters_of(run, (struct counters_request){0});

	assert_json(json, "over_time",
		    "{'metrics': {'ipc': [3, null], 'page-fault-rate': [20, 40]}, 'events': "
		    "{'cycles': [400, 0]}}");
}

static void a_report_without_samples_keeps_its_shape(void **state UNUSED)
{
	AUTO(profile) struct profile *run = counted_sketch("ipc");
	json_t *none = NULL;

	sketch_execution(run, 1, "task-clock=5e8 instructions=-");

	AUTO_JSON json_t *report = report_of(run);

	assert_json(
		report, "",
		"{'total': 0, 'samples': 0, 'metrics': [], 'rows': [], 'findings': [], "
		"'quality': {'warnings': []}, 'counted': {'simulated': false}, 'counters': ["
		"{'name': 'task-clock', 'value': 500000000, 'unit': 'ns', 'source': 'measured'}, "
		"{'name': 'instructions', 'value': null, 'source': 'unavailable'}]}");
	assert_fails(query_report(run, &(struct report_request){{.from = "1"}}, &none),
		     ERROR_INVALID, "no samples, so --from");
}

static void assert_findings(const char *counts, const char *expected, const char *first_text)
{
	AUTO(profile) struct profile *run = counted_sketch("all");

	sketch_execution(run, 1, counts);

	AUTO_JSON json_t *report = report_of(run);

	assert_json(report, "findings", expected);
	assert_true(!first_text ||
		    strstr(json_get_text(json_at(report, "findings.0"), "text"), first_text));
}

static void counts_give_findings_only_where_they_cost(void **state UNUSED)
{
	assert_findings(
		"instructions=1e9 cycles=1e9 L1-dcache-loads=2e8 L1-dcache-load-misses=1e8",
		"[{'kind': 'cache-misses', 'event': 'L1-dcache-load-misses', 'line': null}]",
		"50% of loads miss");
	assert_findings("instructions=1e9 cycles=4e8 L1-dcache-loads=2e8 L1-dcache-load-misses=1e8",
			"[]", NULL);
	assert_findings("instructions=1e6 cycles=9e6 L1-dcache-loads=2e5 L1-dcache-load-misses=1e5",
			"[]", NULL);
	assert_findings("instructions=1e9 cycles=1e9 LLC-loads=1000 LLC-load-misses=990", "[]",
			NULL);
	assert_findings("instructions=1e9 cycles=1e9 L1-dcache-loads=2e8 dTLB-load-misses=4e7",
			"[{'kind': 'tlb-misses'}]", "20% of loads");
	assert_findings("instructions=1e9 cycles=2e9 branches=2e8 branch-misses=5e7",
			"[{'kind': 'branch-misses'}, {'kind': 'low-ipc'}]", "25% of branches");
	assert_findings("instructions=1e9 cycles=4e9 stalled-cycles-backend=3e9 "
			"stalled-cycles-frontend=1e8",
			"[{'kind': 'low-ipc'}]",
			"0.25 instructions per cycle: 75% of its time goes to waiting for data");
	assert_findings("instructions=1e9 cycles=4e9", "[{'kind': 'low-ipc'}]", "does not say why");
}

static struct profile *simulated_loop(double seconds, const char *counts)
{
	struct profile *run = simulated_sketch();

	sketch_execution(run, seconds, counts);
	sketch_simulate(run, "main > copy|app.c|20", counts);
	return run;
}

static void a_simulation_blames_only_scattered_misses(void **state UNUSED)
{
	AUTO(profile) struct profile *strided =
		simulated_loop(1, "instructions=6e7 L1-dcache-loads=1e7 L1-dcache-load-misses=1e7");
	AUTO(profile) struct profile *in_order =
		simulated_loop(1, "instructions=4e7 L1-dcache-loads=1e7 L1-dcache-load-misses=5e6");
	AUTO_JSON json_t *bad = report_of(strided);
	AUTO_JSON json_t *good = report_of(in_order);

	assert_json(
		bad, "findings",
		"[{'kind': 'cache-misses', 'function': 'copy', 'line': 20, "
		"'link': {'view': 'source', 'parameters': {'metric': 'L1-dcache-load-misses'}}}]");
	assert_json_contains(bad, "findings.0.text", "In the simulation");
	assert_json(good, "findings", "[]");
	assert_json(good, "counted", "{'simulated': true, 'elapsed_ns': null}");
}

static void simulations_compare_by_counts_and_never_by_time(void **state UNUSED)
{
	AUTO(profile) struct profile *naive =
		simulated_loop(1, "instructions=6e7 L1-dcache-loads=1e7 L1-dcache-load-misses=1e7");
	AUTO(profile) struct profile *tiled =
		simulated_loop(9, "instructions=7e7 L1-dcache-loads=1e7 L1-dcache-load-misses=1e6");
	AUTO(profile) struct profile *measured = counted_sketch("ipc");
	AUTO_JSON json_t *plain = compare(naive, tiled);
	AUTO_JSON json_t *misses = compare_as(naive, tiled, gate_at(5, "L1-dcache-load-misses"));

	assert_json(
		plain, "",
		"{'verdict': 'faster', 'measure': {'baseline': 160000000, 'candidate': 80000000}}");
	assert_json_contains(plain, "notes.0", "rests on counts");
	assert_json(plain, "notes.1",
		    "'The candidate has 90% fewer L1-dcache-load-misses, 17% more instructions'");
	assert_json_contains(misses, "text", "has 90% fewer L1-dcache-load-misses");
	assert_json(misses, "",
		    "{'gate': {'result': 'passed'}, 'rows': [{'significant': true}, {}]}");
	assert_comparison_as(tiled, naive, gate_at(5, "L1-dcache-load-misses"),
			     "{'gate': {'result': 'failed'}}");
	assert_comparison_as(naive, tiled, gate_at(5, "elapsed"), "{'verdict': 'not-comparable'}");
	assert_comparison(naive, naive, "verdict", "'within-noise'");
	sketch_execution(measured, 1, "instructions=6e7");
	assert_comparison_as(measured, naive, gate_at(5, "instructions"),
			     "{'verdict': 'not-comparable', 'counter_metrics': []}");
}

static void counted_runs_compare_by_cpu_time_with_their_metrics(void **state UNUSED)
{
	AUTO(profile) struct profile *before = counted_sketch("ipc branch-miss-ratio");
	AUTO(profile) struct profile *after = counted_sketch("ipc branch-miss-ratio");
	struct compare_request by_ratio = gate_at(5, "ipc");
	json_t *none = NULL;

	sketch_execution(
		before, 1,
		"task-clock=1e9 instructions=2e9 cycles=2e9 branches=1000 branch-misses=10");
	sketch_execution(
		after, 1,
		"task-clock=5e8 instructions=2e9 cycles=1e9 branches=1000 branch-misses=12");
	assert_comparison(before, after, "",
			  "{'verdict': 'faster', 'measure': {'name': 'task-clock'}, 'rows': [], "
			  "'counter_metrics': ["
			  "{'name': 'ipc', 'baseline': 1, 'candidate': 2, 'significant': true}, "
			  "{'name': 'branch-miss-ratio', 'significant': false}]}");
	assert_fails(query_compare(before, after, &by_ratio, &none), ERROR_INVALID,
		     "instructions / cycles");
}

static void any_fact_and_any_counts_get_an_answer(void **state UNUSED)
{
	static const char *const facts[] = {
		"{'metrics': 3, 'events': {}, 'sets': [1], 'categories': 'x', 'cpu': []}",
		"{'metrics': [1, {}, {'name': 'ipc', 'formula': '('}], 'events': [2, {'chosen': "
		"true}]}",
		"{'metrics': [{'name': 'l1d-load-miss-ratio', 'formula': 'cycles * 1e300', 'unit': "
		"7}]}",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(facts); i++) {
		AUTO(profile) struct profile *run = counted_sketch("ipc");

		sketch_set_fact(run, "metrics", facts[i]);
		sketch_execution(run, -1, "instructions=9e18 cycles=-9e18 \xff=1");
		sketch_execution(run, 0, "instructions=- cycles=0");

		AUTO_JSON json_t *report = report_of(run);
		AUTO_JSON json_t *comparison = compare(run, run);

		assert_json(report, "counted", "{'sets': [], 'cpu': null, 'executions': [{}, {}]}");
		assert_json(comparison, "verdict", "'not-comparable'");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ratio_takes_its_events_from_one_group),
		cmocka_unit_test(executions_add_up_and_show_their_spread),
		cmocka_unit_test(threads_and_regions_have_their_own_values),
		cmocka_unit_test(metrics_follow_their_events_over_time),
		cmocka_unit_test(a_report_without_samples_keeps_its_shape),
		cmocka_unit_test(counts_give_findings_only_where_they_cost),
		cmocka_unit_test(a_simulation_blames_only_scattered_misses),
		cmocka_unit_test(simulations_compare_by_counts_and_never_by_time),
		cmocka_unit_test(counted_runs_compare_by_cpu_time_with_their_metrics),
		cmocka_unit_test(any_fact_and_any_counts_get_an_answer),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
