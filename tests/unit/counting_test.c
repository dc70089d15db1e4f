#include <math.h>
#include <string.h>

#include "agent/analyses/counters/count_plan.h"
#include "agent/analyses/counters/scaling.h"
#include "core/base/buffer.h"
#include "core/base/name_list.h"
#include "tests/unit/made_up_pmus.h"
#include "tests/unit/unit.h"

static void assert_count(struct count count, enum value_source source, double value,
			 double coverage)
{
	assert_int_equal(count.source, source);
	assert_int_equal(llround(count.value), value);
	assert_true(fabs(count.coverage - coverage) < 1e-9);
	assert_true((count.note != NULL) == (source != SOURCE_MEASURED));
}

static void a_multiplexed_count_is_scaled_and_marked(void **state UNUSED)
{
	const struct reading early = {true, 100, 400, 400};
	const struct reading late = {true, 400, 1400, 650};

	assert_count(reading_count(early), SOURCE_MEASURED, 100, 1);
	assert_count(reading_count(reading_since(late, early)), SOURCE_ESTIMATED, 1200, 0.25);
}

static void no_turn_on_a_counter_is_not_zero(void **state UNUSED)
{
	assert_count(reading_count((struct reading){true, 0, 1000, 0}), SOURCE_UNAVAILABLE, 0, 0);
	assert_count(reading_count((struct reading){0}), SOURCE_UNAVAILABLE, 0, 0);
	/* A thread that never ran has done nothing. */
	assert_count(reading_count((struct reading){true}), SOURCE_MEASURED, 0, 1);
}

static void each_cpu_is_scaled_by_itself(void **state UNUSED)
{
	struct count_tally tally = {0};

	count_tally_add(&tally, (struct reading){true, 1000, 100, 100});
	count_tally_add(&tally, (struct reading){true, 10, 100, 20});
	assert_count(count_tally_result(&tally), SOURCE_ESTIMATED, 1050, 0.6);
	count_tally_add(&tally, (struct reading){true, 0, 100, 0});
	assert_count(count_tally_result(&tally), SOURCE_ESTIMATED, 1575, 0.4);
}

static struct count on_two_types(struct reading big, struct reading little)
{
	reading_join(&big, little);
	return reading_count(big);
}

static void the_types_of_core_add_up_without_scaling(void **state UNUSED)
{
	const struct reading big = {true, 900, 1000, 300};

	assert_count(on_two_types(big, (struct reading){true, 700, 1000, 700}), SOURCE_MEASURED,
		     1600, 1);
	assert_count(on_two_types(big, (struct reading){true, 200, 1000, 200}), SOURCE_ESTIMATED,
		     2200, 0.5);
	/* The little cores lack the event, and the time on them is not made up for. */
	assert_count(on_two_types(big, (struct reading){true, 0, 1000, .elsewhere_ns = 700}),
		     SOURCE_MEASURED, 900, 0.3);
	assert_count(on_two_types(big, (struct reading){true, 0, 1000, .elsewhere_ns = 200}),
		     SOURCE_ESTIMATED, 1800, 0.3);
}

static bool fits_counters(const struct count_group *group, void *counters)
{
	return group->events.count <= *(size_t *)counters;
}

/* Every event that the made-up machine has a name for is taken to work. */
static void add_untried(struct count_plan *plan, const char *name)
{
	if (count_plan_find(plan, name))
		return;
	assert_succeeds(count_plan_add_event(plan, name, NULL));

	struct counted_event *event = &VECTOR_LAST(&plan->events);

	for (size_t lane = 0; lane < plan->lanes.count; lane++)
		event->lanes |= (counted_event_on(event, plan->lanes.items[lane]) != NULL) << lane;
}

/* `needs` has the events of each metric, and ends in NULL. Returns the warnings. */
static json_t *arrange(struct count_plan *plan, void **state, enum made_up_machine machine,
		       size_t counters, const char *const *needs)
{
	struct event_catalog *catalog = made_up_catalog(state, machine);
	json_t *metrics = json_array();
	json_t *warnings = json_array();

	*plan = (struct count_plan){*catalog, .is_refused = true};
	*catalog = (struct event_catalog){0};
	plan->metrics = json_pack("{s:o}", "metrics", metrics);
	VECTOR_EACH(pmu, &plan->catalog.pmus) {
		if (pmu->kind == PMU_CORE)
			VECTOR_PUSH(&plan->lanes, pmu);
	}
	add_untried(plan, "task-clock");
	for (; *needs; needs++) {
		AUTO(text_list) struct text_list names = {0};

		name_list_parse(*needs, &names);
		VECTOR_EACH(name, &names)
			add_untried(plan, *name);
		json_array_append_new(metrics, json_pack("{s:s, s:o}", "name", *needs, "events",
							 json_text_list(&names)));
	}
	count_plan_arrange(plan, (struct group_judge){fits_counters, &counters}, warnings);
	return warnings;
}

/* A "|" follows the events that are also counted for each thread, if those are not all. */
static void assert_groups(const struct count_plan *plan, const char *expected)
{
	struct buffer text = {0};

	VECTOR_EACH(group, &plan->groups) {
		for (size_t i = 0; i < group->events.count; i++)
			buffer_format(&text, "%s%s%s", i ? " " : "{",
				      i == group->followed ? "|" : "",
				      count_plan_event_of(plan, group->first_slot + i)->name);
		buffer_append_text(&text, "}");
	}
	assert_owned_text(buffer_take(&text), expected);
}

#define NEEDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void ratios_share_groups_as_far_as_they_fit(void **state)
{
	AUTO(count_plan) struct count_plan plan;
	AUTO_JSON json_t *warnings =
		arrange(&plan, state, MACHINE_AMD, 3,
			NEEDS("r5", "r1 r2", "r3 r4", "r3 r2", "r1 task-clock faults", "r4 r1"));

	assert_groups(&plan, "{task-clock faults}{r1 r2 r3}{r3 r4 r1}{r5}");
	assert_int_equal(json_array_size(warnings), 0);
}

static void a_ratio_that_never_fits_is_split_and_named(void **state)
{
	AUTO(count_plan) struct count_plan plan;
	AUTO_JSON json_t *warnings =
		arrange(&plan, state, MACHINE_AMD, 2, NEEDS("r1 r2 r3", "r3 r4"));

	assert_groups(&plan, "{task-clock}{r3 r4}{r1 r2}");
	assert_non_null(strstr(json_get_text(json_array_get(warnings, 0), "message"), "r1 r2 r3"));
}

static void threads_get_only_the_counters_that_exact_totals_leave(void **state)
{
	AUTO(count_plan) struct count_plan plan;

	json_decref(arrange(&plan, state, MACHINE_AMD, 6, NEEDS("r1 r2", "r3 r4")));
	assert_groups(&plan, "{task-clock}{r1 r2 |r3 r4}");
}

static void a_ratio_is_counted_only_on_cores_that_have_all_its_events(void **state)
{
	AUTO(count_plan) struct count_plan plan;

	json_decref(arrange(&plan, state, MACHINE_BIG_LITTLE, 6,
			    NEEDS("inst_spec cycles", "instructions cycles")));

	const struct count_slot *of_cycles =
		&plan.slots.items[count_plan_find(&plan, "cycles")->slot];

	assert_groups(&plan, "{task-clock}{inst_spec cycles}{instructions cycles}");
	assert_string_equal(plan.slots.items[2].note,
			    "It leaves out the time on armv8_cortex_a53 cores.");
	assert_int_equal(of_cycles->group, 2);
	assert_null(of_cycles->note);
}

static bool has_group_for(const struct group_list *groups, const struct count_group *need)
{
	VECTOR_EACH(group, groups) {
		size_t found = 0;

		VECTOR_EACH(event, &need->events)
			found += number_list_has(&group->events, *event);
		if (found == need->events.count && group->lanes == need->lanes)
			return true;
	}
	return false;
}

static void add_random_need(struct group_list *needs, uint64_t *seed)
{
	struct count_group need = {.lanes = 1 + (uint32_t)random_below(seed, 3)};

	for (uint64_t left = 1 + random_below(seed, 5); left; left--) {
		uint32_t event = (uint32_t)random_below(seed, 12);

		if (!number_list_has(&need.events, event))
			VECTOR_PUSH(&need.events, event);
	}
	VECTOR_PUSH(needs, need);
}

static void every_need_that_fits_has_a_group_and_every_group_fits(void **state UNUSED)
{
	for (uint64_t round = 1; round <= 200; round++) {
		AUTO(group_list) struct group_list needs = {0};
		AUTO(group_list) struct group_list groups = {0};
		AUTO_VECTOR struct number_list split = {0};
		uint64_t seed = round;
		size_t counters = 1 + random_below(&seed, 6);

		while (needs.count < 15)
			add_random_need(&needs, &seed);
		groups_form(&needs, (struct group_judge){fits_counters, &counters}, &groups,
			    &split);
		VECTOR_EACH(group, &groups)
			assert_in_range(group->events.count, 1, counters);
		for (uint32_t i = 0; i < needs.count; i++) {
			assert_int_equal(number_list_has(&split, i),
					 needs.items[i].events.count > counters);
			assert_int_equal(has_group_for(&groups, &needs.items[i]),
					 !number_list_has(&split, i));
		}
	}
}

#define PMU_TEST(name) cmocka_unit_test_teardown(name, made_up_pmus_remove)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_multiplexed_count_is_scaled_and_marked),
		cmocka_unit_test(no_turn_on_a_counter_is_not_zero),
		cmocka_unit_test(each_cpu_is_scaled_by_itself),
		cmocka_unit_test(the_types_of_core_add_up_without_scaling),
		PMU_TEST(ratios_share_groups_as_far_as_they_fit),
		PMU_TEST(a_ratio_that_never_fits_is_split_and_named),
		PMU_TEST(threads_get_only_the_counters_that_exact_totals_leave),
		PMU_TEST(a_ratio_is_counted_only_on_cores_that_have_all_its_events),
		cmocka_unit_test(every_need_that_fits_has_a_group_and_every_group_fits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
