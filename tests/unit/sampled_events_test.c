/* Hardware events on machines that are not this one, and floods of software events. */
#include "agent/perf/sampled_events.h"

#include <errno.h>

#include "agent/recorder/event_accounting.h"
#include "agent/recorder/occurrences.h"
#include "core/base/name_list.h"
#include "core/base/path.h"
#include "core/metrics/definitions.h"
#include "tests/unit/made_up_pmus.h"
#include "tests/unit/sketch.h"

enum {
	ATOM_TYPE = 10
};

/* The small cores are less precise and lack stalls, and no core counts stores that miss. */
static int try_on_hybrid(struct perf_event_attr *attr)
{
	bool is_atom = attr->config >> PERF_PMU_TYPE_SHIFT == ATOM_TYPE;
	uint32_t event = (uint32_t)attr->config;

	if (attr->type == PERF_TYPE_HW_CACHE &&
	    (event >> 8) == (PERF_COUNT_HW_CACHE_OP_WRITE | PERF_COUNT_HW_CACHE_RESULT_MISS << 8))
		return ENOENT;
	if (attr->type == PERF_TYPE_HARDWARE && is_atom &&
	    event == PERF_COUNT_HW_STALLED_CYCLES_BACKEND)
		return ENOENT;
	return attr->precise_ip > (is_atom ? 1 : 2) ? EOPNOTSUPP : 0;
}

static struct error *choose(void **state, const char *names, const char *metrics,
			    struct sampled_events *events, json_t *warnings)
{
	AUTO(text_list) struct text_list event_list = {0};
	AUTO(text_list) struct text_list metric_list = {0};
	AUTO_FREE char *directory =
		path_directory(made_up_catalog(state, MACHINE_INTEL_HYBRID)->pmus.items[0].path);
	const struct event_venue venue = {
		directory, try_on_hybrid, {.has_cycles = true}, RANGE_USER, 999};
	AUTO_JSON json_t *definitions = NULL;

	name_list_parse(names, &event_list);
	name_list_parse(metrics, &metric_list);
	TRY(metrics_define(&(struct metric_request){.events = &event_list, .metrics = &metric_list},
			   &definitions));
	return sampled_events_choose(events, definitions, &venue, warnings);
}

static void each_kind_of_core_is_as_precise_as_it_can_be(void **state)
{
	AUTO(sampled_events) struct sampled_events events = {0};

	assert_succeeds(choose(state, "cpu-cycles:ppp cpu-clock stalled-cycles-backend faults", "",
			       &events, NULL));
	if (events.count != 3)
		abort();
	assert_int_equal(events.clock_place, 1);

	const struct sampled_event *cycles = &events.items[0];
	struct perf_event_attr big =
		sampled_event_attr(cycles, named_event_on_cpu(&cycles->named, 0), 999);

	assert_int_equal(big.precise_ip, 2);
	assert_true(big.freq && big.sample_freq == 999 && big.exclude_kernel);
	assert_int_equal(named_event_on_cpu(&cycles->named, 4)->attr.precise_ip, 1);
	assert_false(cycles->lacks_cores || cycles->takes_each);
	assert_true(events.items[1].lacks_cores);
	assert_null(named_event_on_cpu(&events.items[1].named, 4));
	assert_true(events.items[2].takes_each);
}

static void a_metric_that_lacks_an_event_is_left_out_whole(void **state)
{
	AUTO(sampled_events) struct sampled_events events = {0};
	AUTO_JSON json_t *warnings = json_array();

	assert_succeeds(choose(state, "", "ipc l1d-store-miss-ratio", &events, warnings));
	assert_int_equal(events.count, 2);
	assert_json_contains(warnings, "0.message", "l1d-store-miss-ratio");
	assert_json_contains(warnings, "0.message", "L1-dcache-store-misses");
}

static void what_only_counts_is_refused(void **state)
{
	AUTO(sampled_events) struct sampled_events events = {0};

	assert_fails(choose(state, "uncore_imc/data_read/", "", &events, NULL), ERROR_UNSUPPORTED,
		     "counted, but not sampled");
}

static void a_shared_counter_is_scaled_and_losses_are_each_events_own(void **state)
{
	AUTO(sampling_plan) struct sampling_plan plan = {0};
	AUTO(profile) struct profile *profile = profile_create();
	AUTO_JSON json_t *warnings = json_array();
	struct accounting accounting = {&plan, .event_weights = {1000, 500}};
	struct event_total *totals = accounting.report.totals;

	assert_succeeds(choose(state, "cycles instructions branches", "", &plan.events, NULL));
	totals[EVENT_TASK_CLOCK].count = 400;
	totals[EVENT_NAMED] = (struct event_total){true, .count = 1000, .running_ns = 100};
	totals[EVENT_NAMED + 1] = (struct event_total){true, 1000, 400, .lost = 7};
	event_accounting_add_metrics(&accounting, 0, 3, profile);
	event_accounting_write_counts(&plan, &accounting.report, profile);
	event_accounting_warn(&accounting, warnings);

	AUTO_JSON json_t *fact = event_accounting_fact(&accounting);

	assert_float_equal(profile->metrics.items[0].scale, 4, 0);
	assert_int_equal(profile->metrics.items[0].source, SOURCE_ESTIMATED);
	assert_int_equal(profile->event_counts.items[0].value, 4000);
	assert_int_equal(profile->metrics.items[1].source, SOURCE_MEASURED);
	assert_int_equal(profile->metrics.items[2].source, SOURCE_UNAVAILABLE);
	assert_json(fact, "0", "{'coverage': 0.25, 'lost_samples': 0}");
	assert_json(fact, "1", "{'coverage': 1, 'lost_samples': 7}");
	assert_json_contains(warnings, "0.message", "instructions stand for only 50%");
	assert_json_contains(warnings, "1.message", "was free for branches");
}

static void spares_share_what_a_flood_has_lost(void **state UNUSED)
{
	struct harvest harvest = {0};
	struct occurrences occurrences = {&harvest, .spare_period = 10};
	int64_t by_stack[3] = {0};

	occurrences_add(&occurrences, (struct sample){1, .metric = 1, .stack = 0});
	for (uint32_t i = 0; i < 4; i++)
		occurrences_add_spare(&occurrences,
				      (struct sample){1, .metric = 1, .stack = 1 + i / 3});
	occurrences_fill_gap(&occurrences, 1, 0, 45);
	/* No spare saw this gap, so only its start is known. */
	occurrences_fill_gap(&occurrences, 1, 0, 1000);
	VECTOR_EACH(sample, &harvest.samples)
		by_stack[sample->stack] += sample->weight;
	assert_int_equal(by_stack[0], 1 + 9 + 20);
	assert_int_equal(by_stack[1], 27);
	assert_int_equal(by_stack[2], 9);
	assert_int_equal(harvest.tally.events[0].stood_in, 65);
	occurrences_deinit(&occurrences);
	harvest_deinit(&harvest);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(each_kind_of_core_is_as_precise_as_it_can_be,
					  made_up_pmus_remove),
		cmocka_unit_test_teardown(a_metric_that_lacks_an_event_is_left_out_whole,
					  made_up_pmus_remove),
		cmocka_unit_test_teardown(what_only_counts_is_refused, made_up_pmus_remove),
		cmocka_unit_test_teardown(a_shared_counter_is_scaled_and_losses_are_each_events_own,
					  made_up_pmus_remove),
		cmocka_unit_test(spares_share_what_a_flood_has_lost),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
