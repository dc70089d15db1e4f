#include "core/base/memory.h"
#include "core/formats/report_csv.h"
#include "core/query/weighing.h"
#include "tests/unit/sketch.h"

enum {
	PERIOD = 1000
};

/* Adds `count` samples of an event, which becomes a metric when it is first named. */
static void add(struct profile *profile, const char *event, const char *stack, unsigned count,
		int64_t weight)
{
	size_t first = profile->samples.count;

	if (metric_find(profile, event) == NO_INDEX)
		sketch_add_metric(profile, event, "count", (uint32_t)profile->metrics.count, 1);
	sketch_add(profile, stack, count);
	for (size_t i = first; i < profile->samples.count; i++) {
		profile->samples.items[i].metric = metric_find(profile, event);
		profile->samples.items[i].weight = weight;
	}
}

static json_t *ask(const struct profile *profile, struct report_request request)
{
	json_t *report = NULL;

	assert_succeeds(query_report(profile, &request, &report));
	return report;
}

static struct profile *sampled_run(void)
{
	struct profile *profile = sketch_create();

	add(profile, "cycles", "main > stalls|app.c|10", 800, PERIOD);
	add(profile, "instructions", "main > stalls|app.c|10", 400, PERIOD / 2);
	add(profile, "cycles", "main > busy|lib.c|20|lib", 300, PERIOD);
	add(profile, "instructions", "main > busy|lib.c|20|lib", 900, PERIOD);
	add(profile, "cycles", "main > small|app.c|30", 20, PERIOD);
	add(profile, "instructions", "main > small|app.c|30", 40, PERIOD);
	add(profile, "cycles", "main > tiny|app.c|40", 2, PERIOD);
	add(profile, "instructions", "main > tiny|app.c|40", 200, PERIOD);
	return profile;
}

static struct profile *simulated_run(void)
{
	struct profile *profile = sketch_create();

	profile->metrics.count = 0;
	add(profile, "instructions", "copy|app.c|5", 1, 9000);
	add(profile, "L1-dcache-loads", "copy|app.c|5", 1, 4000);
	add(profile, "L1-dcache-load-misses", "copy|app.c|5", 1, 1000);
	add(profile, "L1-dcache-loads", "copy|app.c|6", 1, 1000);
	add(profile, "L1-dcache-stores", "copy|app.c|6", 1, 1000);
	add(profile, "L1-dcache-store-misses", "copy|app.c|6", 1, 10);
	add(profile, "instructions", "decide|app.c|9", 1, 500);
	add(profile, "branches", "decide|app.c|9", 1, 100);
	add(profile, "branch-misses", "decide|app.c|9", 1, 50);
	VECTOR_EACH(metric, &profile->metrics)
		metric->source = SOURCE_SIMULATED;
	return profile;
}

static char *shown_columns(const struct profile *profile, const char *metric, const char *choice)
{
	AUTO_JSON json_t *report =
		ask(profile, (struct report_request){{.metric = metric}, .columns = choice});
	AUTO(buffer) struct buffer names = {0};
	const json_t *column;
	size_t index;

	json_array_foreach(json_at(report, "columns"), index, column) {
		if (json_get_bool(column, "shown"))
			buffer_format(&names, "%s%s", names.size ? " " : "",
				      json_get_text(column, "name"));
	}
	return text_copy(buffer_text(&names));
}

static void a_ratio_is_as_sure_as_its_samples(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sampled_run();
	AUTO_JSON json_t *report = ask(profile, (struct report_request){{.metric = "cycles"}});

	assert_json(
		report, "rows.0.values",
		"{'cycles': {'value': 800000, 'samples': 800}, 'instructions': {'value': 200000},"
		" 'ipc': {'value': 0.25, 'state': 'sampled'}}");
	/* 1.96 * sqrt(1/800 + 1/400) is 12% of the value. */
	assert_float_equal(json_real_value(json_at(report, "rows.0.values.ipc.margin")), 0.03,
			   0.001);
	assert_json(report, "rows.1.values.ipc", "{'value': 3, 'state': 'sampled'}");
	assert_json(report, "rows.2.values.ipc", "{'value': 2, 'state': 'rough'}");
	assert_json(report, "rows.3.values.ipc", "{'value': null, 'state': 'withheld'}");
	assert_json(report, "rows.4", "{'function': 'main', 'self': 0}");
	assert_int_equal(json_object_size(json_at(report, "rows.4.values")), 0);
}

static void a_withheld_ratio_sorts_last_in_either_order(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sampled_run();
	struct report_request request = {{.metric = "cycles"}, .sort = "-IPC", .columns = "none"};
	AUTO_JSON json_t *falling = ask(profile, request);

	request.sort = "ipc";

	AUTO_JSON json_t *rising = ask(profile, request);

	assert_json(falling, "rows.0", "{'function': 'busy', 'values': {'ipc': {'value': 3}}}");
	assert_json(falling, "rows.3.function", "'tiny'");
	assert_json(rising, "rows.0.function", "'stalls'");
	assert_json(rising, "rows.3.function", "'tiny'");
}

static void modules_add_up_and_filters_reach_every_event(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sampled_run();
	AUTO_FREE char *id = text_format("%u", sketch_function(profile, "tiny"));
	AUTO_JSON json_t *report = ask(
		profile, (struct report_request){{.metric = "cycles", .drop = id}, .by = "module"});

	assert_json(report, "rows.0",
		    "{'module': 'app', 'values': {'cycles': {'value': 820000}, 'instructions': "
		    "{'value': 240000}}}");
	assert_json(report, "columns.0", "{'name': 'instructions', 'total': {'value': 1140000}}");
}

static void skid_and_gaps_make_a_ratio_rough(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sampled_run();
	const struct report_request by_line = {{.metric = "cycles"}, .by = "line"};
	AUTO_JSON json_t *skidding = ask(profile, by_line);

	sketch_set_fact(profile, "quality",
			"{'events': [{'name': 'cycles', 'exact': true}, {'name': 'instructions', "
			"'exact': true}]}");

	AUTO_JSON json_t *precise = ask(profile, by_line);

	sketch_set_fact(profile, "quality",
			"{'events': [{'name': 'cycles', 'counted': 100, 'sampled': 50}]}");

	AUTO_JSON json_t *lossy = ask(profile, (struct report_request){{.metric = "cycles"}});

	assert_json(skidding, "rows.0.values.ipc", "{'value': 0.25, 'state': 'rough'}");
	assert_json(precise, "rows.0.values.ipc.state", "'sampled'");
	assert_json(lossy, "rows.0.values.ipc.state", "'rough'");
}

static void a_shared_counter_is_scaled_and_marked(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sampled_run();
	struct metric *instructions = &profile->metrics.items[metric_find(profile, "instructions")];

	instructions->scale = 2;
	instructions->source = SOURCE_ESTIMATED;

	AUTO_JSON json_t *report = ask(profile, (struct report_request){{.metric = "cycles"}});

	assert_json(report, "rows.0.values.ipc.value", "0.5");
	assert_json(report, "columns.2", "{'name': 'ipc', 'source': 'estimated'}");
}

static void simulated_counts_give_exact_ratios_for_each_line(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = simulated_run();
	const struct source_request request = {{.metric = "L1-dcache-load-misses"},
					       .function = sketch_function(profile, "copy")};
	AUTO_JSON json_t *source = NULL;

	assert_succeeds(query_source(profile, &request, &source));
	assert_json(source, "exact", "true");
	assert_json(source, "files.0.lines.0.values.l1d-load-miss-ratio",
		    "{'value': 0.25, 'state': 'exact'}");
	/* This line has none of the chosen metric. */
	assert_json(source, "files.0.lines.1",
		    "{'line': 6, 'self': 0, 'values': {'l1d-load-miss-ratio': {'value': 0},"
		    " 'l1d-store-miss-ratio': {'value': 0.01},"
		    " 'memory-access-share': {'value': null, 'state': 'undefined'}}}");
}

static void the_few_that_fit_are_the_telling_ones(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = simulated_run();
	json_t *report = NULL;

	assert_owned_text(shown_columns(profile, "instructions", "auto"),
			  "L1-dcache-loads instructions L1-dcache-load-misses l1d-load-miss-ratio "
			  "branch-misses branches branch-miss-ratio");
	assert_owned_text(shown_columns(profile, NULL, " 'Branch-Miss-Ratio', instructions"),
			  "instructions branch-misses branches branch-miss-ratio");
	assert_owned_text(shown_columns(profile, NULL, "none"), "");
	assert_fails(query_report(profile, &(struct report_request){.columns = "ipc"}, &report),
		     ERROR_INVALID, "no column \"ipc\"");
}

static void the_runs_own_definitions_come_first(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sampled_run();

	sketch_set_fact(profile, "metrics",
			"{'metrics': [{'name': 'ipc', 'formula': '2 * instructions / cycles'},"
			" {'name': 'rate', 'formula': 'instructions / cycles / seconds'},"
			" {'name': 'broken', 'formula': '('}]}");

	AUTO_JSON json_t *report = ask(profile, (struct report_request){{.metric = "cycles"}});

	assert_json(report, "rows.0.values.ipc.value", "0.5");
	assert_owned_text(shown_columns(profile, NULL, NULL),
			  "instructions cycles ipc cpu-time clock-speed");
}

static void events_pair_up_only_in_the_same_mode(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	add(profile, "cycles:upp", "main", 1, 1);
	add(profile, "instructions:u", "main", 1, 1);
	add(profile, "branches:u", "main", 1, 1);
	add(profile, "branch-misses", "main", 1, 1);
	assert_owned_text(
		shown_columns(profile, NULL, NULL),
		"instructions:u cycles:upp ipc branches:u branch-share cpu-time branch-misses");
}

static void one_event_under_two_names_has_no_columns(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = sketch_create();

	sketch_add_metric(profile, "cycles", "count", 0, 3);
	sketch_add(profile, "main", 5);

	AUTO_JSON json_t *report = ask(profile, (struct report_request){0});

	assert_int_equal(json_array_size(json_at(report, "columns")), 0);
	assert_null(json_object_get(json_at(report, "rows.0"), "values"));
}

static void csv_has_counts_states_and_no_formulas(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = simulated_run();
	AUTO(buffer) struct buffer text = {0};

	add(profile, "instructions", "=cmd|app.c|1|=evil", 1, 1);

	AUTO_JSON json_t *report = ask(
		profile, (struct report_request){.by = "module", .columns = "branch-miss-ratio"});

	report_csv_write(report, &text);

	AUTO(buffer) struct buffer unquoted = {0};

	for (const char *letter = buffer_text(&text); *letter; letter++) {
		if (*letter != '"')
			buffer_append_byte(&unquoted, *letter);
	}
	assert_string_equal(
		buffer_text(&unquoted), BYTE_ORDER_MARK
		"module,self,total,samples,metric,source,branch-misses (simulated),"
		"branches (simulated),branch-miss-ratio (simulated),branch-miss-ratio state\r\n"
		"app,9500,9500,2,instructions,simulated,50,100,0.5,exact\r\n"
		"'=evil,1,1,1,instructions,simulated,0,0,,undefined\r\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_ratio_is_as_sure_as_its_samples),
		cmocka_unit_test(a_withheld_ratio_sorts_last_in_either_order),
		cmocka_unit_test(modules_add_up_and_filters_reach_every_event),
		cmocka_unit_test(skid_and_gaps_make_a_ratio_rough),
		cmocka_unit_test(a_shared_counter_is_scaled_and_marked),
		cmocka_unit_test(simulated_counts_give_exact_ratios_for_each_line),
		cmocka_unit_test(the_few_that_fit_are_the_telling_ones),
		cmocka_unit_test(the_runs_own_definitions_come_first),
		cmocka_unit_test(events_pair_up_only_in_the_same_mode),
		cmocka_unit_test(one_event_under_two_names_has_no_columns),
		cmocka_unit_test(csv_has_counts_states_and_no_formulas),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
