/* The figures, findings, processes and comparisons of system runs that are made by hand. */
#include <string.h>

#include "core/base/clock.h"
#include "core/query/compare/compare.h"
#include "core/query/figures.h"
#include "core/query/system/system.h"
#include "core/query/trend.h"
#include "tests/unit/sketch.h"

enum {
	SECONDS = 8,
	MIB = 1 << 20
};

/* A reading each second: `early` in the first half of the run, and `late` in the second. */
static void add_course(struct profile *profile, const char *name, const char *subject, double early,
		       double late)
{
	bool is_level = strstr(name, "total-bytes") || strstr(name, "available");
	uint32_t series = (uint32_t)VECTOR_PUSH(
		&profile->series,
		(struct series){profile_intern(profile, name), profile_intern(profile, subject),
				.kind = is_level ? SERIES_LEVEL : SERIES_AMOUNT});

	for (int64_t second = 1; second <= SECONDS; second++)
		VECTOR_PUSH(
			&profile->readings,
			(struct series_reading){series, 0, second * NS_PER_S, NS_PER_S,
						(int64_t)(second <= SECONDS / 2 ? early : late)});
}

static void add_steady(struct profile *profile, const char *name, const char *subject, double value)
{
	add_course(profile, name, subject, value, value);
}

static void add_cpu(struct profile *profile, const char *cpu, double early, double late,
		    double steal)
{
	add_course(profile, "cpu.user-time", cpu, early * 1e9, late * 1e9);
	add_course(profile, "cpu.idle-time", cpu, (1 - early - steal) * 1e9,
		   (1 - late - steal) * 1e9);
	add_steady(profile, "cpu.steal-time", cpu, steal * 1e9);
	add_steady(profile, "cpu.system-time", cpu, 0);
	add_steady(profile, "cpu.interrupt-time", cpu, 0);
	add_steady(profile, "cpu.iowait-time", cpu, 0);
}

static struct profile *machine_create(double early, double late, double steal)
{
	struct profile *profile = profile_create();

	sketch_set_fact(profile, "task", "{'analysis': 'system'}");
	sketch_set_fact(profile, "recording", "{'target': 'system'}");
	VECTOR_PUSH(&profile->executions,
		    (struct execution){SECONDS * NS_PER_S, -1, -1, ENDING_DURATION});
	add_cpu(profile, "2", early, late, steal);
	return profile;
}

static void add_process(struct profile *profile, const char *name, uint32_t pid, uint32_t tid,
			uint32_t threads, int64_t user_s)
{
	VECTOR_PUSH(&profile->processes, (struct process_use){.pid = pid,
							      .tid = tid,
							      .name = profile_intern(profile, name),
							      .threads = threads,
							      .seen_ns = SECONDS * NS_PER_S,
							      .user_ns = user_s * NS_PER_S,
							      .read_bytes = -1});
}

static json_t *report_of(const struct profile *profile)
{
	json_t *report = NULL;

	assert_succeeds(profile_validate(profile));
	assert_succeeds(query_report(profile, &(struct report_request){0}, &report));
	return report;
}

static void cpus_have_shares_peaks_and_an_order(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(0.25, 0.75, 0);
	AUTO_JSON json_t *chosen = NULL;

	add_cpu(profile, "10", 0.25, 0.25, 0);

	AUTO_JSON json_t *report = report_of(profile);

	assert_json(report, "system.cpu.figures.busy",
		    "{'mean': 0.375, 'peak': 0.5, 'values': [0.25, 0.25, 0.25, 0.25, 0.5, 0.5, "
		    "0.5, 0.5]}");
	assert_json(report, "system.cpu.devices",
		    "[{'name': '2', 'figures': {'idle': {'mean': 0.5}}}, {'name': '10'}]");
	assert_json(report, "system.cpu.figures.switches",
		    "{'mean': null, 'source': 'unavailable'}");
	assert_json(report, "quality.problems", "[]");
	assert_succeeds(query_system(profile, &(struct system_request){{"2"}}, &chosen));
	assert_json(chosen, "cpu.figures.busy", "{'mean': 0.5, 'peak': 0.75, 'device': '2'}");
	assert_fails(query_system(profile, &(struct system_request){{"3"}}, &chosen),
		     ERROR_NOT_FOUND, "no cpu");
	assert_fails(
		query_report(profile, &(struct report_request){.selection.from = "1"}, &chosen),
		ERROR_INVALID, "has none");
}

static void totals_count_no_traffic_twice(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(0, 0, 0);

	sketch_set_fact(profile, "configuration",
			"{'disks': [{'name': 'dm-0', 'is_stacked': true}], 'network': [{'name': "
			"'eth0', 'is_virtual': false, 'speed_bits': 8000}]}");
	add_steady(profile, "disk.writes", "dm-0", 400);
	add_course(profile, "disk.writes", "sda", 0, 200);
	add_steady(profile, "disk.writes", "sdb", 300);
	add_course(profile, "disk.write-time", "sda", 0, 200 * 5e6);
	add_steady(profile, "disk.write-time", "sdb", 300 * 1e6);
	add_steady(profile, "disk.busy-time", "sda", 0.5e9);
	add_steady(profile, "disk.busy-time", "sdb", 0.25e9);
	add_steady(profile, "net.sent-bytes", "docker0", 500);
	add_steady(profile, "net.sent-bytes", "eth0", 500);
	add_steady(profile, "net.received-bytes", "eth0", 250);

	AUTO_JSON json_t *report = report_of(profile);

	assert_json(report, "system.disk.figures",
		    "{'writes': {'mean': 400, 'peak': 500, 'total': 3200}, 'write-wait': {'mean': "
		    "2000000}, 'busy': {'mean': 0.5, 'device': 'sda'}}");
	assert_json(report, "system.network.figures",
		    "{'sent-bytes': {'mean': 500}, 'busy': {'mean': 0.5}}");
}

static void each_finding_is_earned_and_only_then(UNUSED void **state)
{
	static const struct {
		const char *kind;
		double late_busy;
		double steal;
		struct {
			const char *name;
			const char *subject;
			double value;
		} series[3];
	} cases[] = {
		{"cpus-saturated", 1},
		{"machine-calm", 0.9},
		{"cpus-stolen", 0, 0.1},
		{"machine-calm", 0, 0.02},
		{"memory-short", .series = {{"pressure.some", "memory", 0.2e9}}},
		{"memory-short", .series = {{"memory.oom-kills", "", 1}}},
		{"memory-short", .series = {{"machine.swap-in-bytes", "", 9 * MIB},
					    {"machine.swap-out-bytes", "", 9 * MIB}}},
		{"machine-calm", .series = {{"machine.swap-in-bytes", "", 0},
					    {"machine.swap-out-bytes", "", 9 * MIB},
					    {"pressure.some", "memory", 0.01e9}}},
		{"disk-saturated",
		 .series = {{"disk.busy-time", "sda", 1e9}, {"disk.queue-time", "sda", 8e9}}},
		{"disk-saturated",
		 .series = {{"disk.busy-time", "sda", 1e9}, {"pressure.some", "io", 0.5e9}}},
		{"machine-calm",
		 .series = {{"disk.busy-time", "sda", 1e9}, {"disk.queue-time", "sda", 1e9}}},
		{"machine-calm",
		 .series = {{"disk.busy-time", "sda", 0.5e9}, {"disk.queue-time", "sda", 8e9}}},
		{"disk-errors", .series = {{"disk.errors", "sda", 1}}},
		{"machine-calm", .series = {{"disk.errors", "sda", 0}}},
		{"link-saturated",
		 .series = {{"net.sent-bytes", "eth0", 950}, {"net.received-bytes", "eth0", 0}}},
		{"machine-calm",
		 .series = {{"net.sent-bytes", "eth0", 600}, {"net.received-bytes", "eth0", 600}}},
		{"network-errors",
		 .series = {{"net.send-errors", "eth0", 3}, {"net.receive-errors", "eth0", 0}}},
		{"network-errors",
		 .series = {{"tcp.retransmits", "", 50}, {"tcp.sent-segments", "", 1000}}},
		{"machine-calm",
		 .series = {{"tcp.retransmits", "", 50}, {"tcp.sent-segments", "", 100000}}},
		{"machine-calm",
		 .series = {{"tcp.retransmits", "", 1}, {"tcp.sent-segments", "", 2}}},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(profile) struct profile *profile =
			machine_create(0, cases[i].late_busy, cases[i].steal);
		AUTO_FREE char *expected = text_format("[{'kind': '%s'}]", cases[i].kind);

		sketch_set_fact(profile, "configuration",
				"{'network': [{'name': 'eth0', 'speed_bits': 8000}]}");
		for (size_t each = 0; each < 3 && cases[i].series[each].name; each++)
			add_steady(profile, cases[i].series[each].name,
				   cases[i].series[each].subject, cases[i].series[each].value);

		AUTO_JSON json_t *report = report_of(profile);

		assert_json(report, "findings", expected);
	}
}

static void one_brief_stall_is_no_shortage_of_memory(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(0, 0, 0);
	size_t kept = 0;

	add_steady(profile, "pressure.some", "memory", 0.08e9);
	VECTOR_EACH(reading, &profile->readings) {
		if (reading->time_ns == NS_PER_S)
			profile->readings.items[kept++] = *reading;
	}
	profile->readings.count = kept;
	profile->executions.items[0].elapsed_ns = NS_PER_S;

	AUTO_JSON json_t *report = report_of(profile);

	assert_json(report, "system.memory.figures.pressure", "{'mean': 0.08}");
	assert_json(report, "findings", "[{'kind': 'machine-calm'}]");
}

static void one_full_cpu_is_named(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(1, 1, 0);

	add_cpu(profile, "3", 0, 0, 0);

	AUTO_JSON json_t *report = report_of(profile);

	assert_json_contains(report, "findings.0.text", "50% busy, but CPU 2 was full");
}

static void a_very_short_run_says_so(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(1, 1, 0);

	profile->executions.items[0].elapsed_ns = 5 * NS_PER_MS;
	VECTOR_EACH(reading, &profile->readings)
		reading->time_ns = reading->interval_ns = 5 * NS_PER_MS;

	AUTO_JSON json_t *report = report_of(profile);

	assert_json(report, "quality.problems", "[{'kind': 'short-run'}]");
	assert_json(report, "findings", "[]");
}

static void assert_rows(const struct profile *profile, struct processes_request request,
			const char *expected)
{
	AUTO_JSON json_t *json = NULL;

	assert_succeeds(query_processes(profile, &request, &json));
	assert_json(json, "rows", expected);
}

static void processes_are_sorted_searched_and_paged(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(0, 0, 0);
	json_t *unused = NULL;

	add_process(profile, "cron", 7, 0, 1, 2);
	add_process(profile, "java", 20, 0, 2, 12);
	add_process(profile, "main", 20, 20, 1, 4);
	add_process(profile, "GC", 20, 21, 1, 8);
	assert_rows(profile, (struct processes_request){0},
		    "[{'name': 'java', 'cpu_share': 1.5, 'read_bytes': null, 'tid': null}, "
		    "{'name': 'cron'}]");
	assert_rows(profile, (struct processes_request){.by = "thread"},
		    "[{'tid': 21, 'process': 'java'}, {'tid': 20}, {'tid': 7}]");
	assert_rows(profile, (struct processes_request){.by = "thread", .search = " JAVA gc"},
		    "[{'tid': 21}]");
	assert_rows(profile, (struct processes_request){.by = "thread", .pid = "7"},
		    "[{'tid': 7}]");
	assert_rows(
		profile,
		(struct processes_request){.by = "thread", .sort = "name", .offset = 1, .limit = 1},
		"[{'name': 'GC'}]");
	assert_rows(profile, (struct processes_request){.offset = INT64_MAX, .limit = INT64_MAX},
		    "[]");
	assert_fails(query_processes(profile, &(struct processes_request){.sort = "self"}, &unused),
		     ERROR_INVALID, "cannot be sorted");
	assert_fails(query_processes(profile, &(struct processes_request){.pid = "x"}, &unused),
		     ERROR_INVALID, "not a process id");
}

static void a_configuration_is_cut_to_its_shape(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(0, 0, 0);

	sketch_set_fact(profile, "configuration",
			"{'cpu': {'model': 5, 'cores': 4, 'more': 1}, 'memory': [], 'numa': {}, "
			"'disks': [1, {'name': 'sda', 'mounts': [{'path': {}}]}], 'kernel': "
			"{'boot_options': [[], 'nosmt']}}");

	AUTO_JSON json_t *report = report_of(profile);

	assert_json(
		report, "system.configuration",
		"{'cpu': {'model': null, 'cores': 4}, 'memory': {'total_bytes': null}, 'numa': [], "
		"'disks': [{'mounts': [{'path': null}]}], 'kernel': {'boot_options': ['nosmt']}}");
	assert_null(json_object_get(json_at(report, "system.configuration.cpu"), "more"));
}

static json_t *compare(const struct profile *baseline, const struct profile *candidate)
{
	json_t *json = NULL;

	assert_succeeds(query_compare(baseline, candidate,
				      &(struct compare_request){.has_gate = true}, &json));
	assert_json(json, "gate.result", "'not-comparable'");
	return json;
}

static void two_machines_differ_only_beyond_noise(UNUSED void **state)
{
	AUTO(profile) struct profile *calm = machine_create(0.25, 0.25, 0);
	AUTO(profile) struct profile *busy = machine_create(0.5, 0.5, 0);
	AUTO(profile) struct profile *bursty = machine_create(0, 1, 0);
	AUTO(profile) struct profile *program = sketch_create();

	sketch_set_fact(calm, "configuration",
			"{'cpu': {'governor': 'powersave'}, 'disks': [{'name': 'sda'}]}");
	sketch_set_fact(busy, "configuration", "{'cpu': {'governor': 'performance'}}");
	add_process(calm, "nginx", 5, 0, 1, 2);
	add_process(busy, "nginx", 8, 0, 1, 2);
	add_process(busy, "nginx", 9, 0, 1, 2);
	add_process(busy, "cron", 10, 0, 1, 0);
	sketch_add(program, "main", 100);

	AUTO_JSON json_t *changed = compare(calm, busy);
	AUTO_JSON json_t *unsure = compare(calm, bursty);
	AUTO_JSON json_t *mixed = compare(program, calm);

	assert_json(changed, "verdict", "'different'");
	assert_json_contains(changed, "text", "CPU, busy: 50% against 25%");
	assert_json(changed, "differences",
		    "[{'label': 'Processor: Governor', 'baseline': 'powersave'}, {'label': 'Disk "
		    "sda', 'candidate': null}]");
	assert_json(changed, "system.processes.rows",
		    "[{'name': 'nginx', 'candidate': {'count': 2, 'cpu_share': 0.5}}, {'baseline': "
		    "null}]");
	assert_json(unsure, "verdict", "'within-noise'");
	assert_json(mixed, "verdict", "'not-comparable'");
	assert_json_contains(mixed, "reasons.0", "The candidate is a system run");
}

static void a_trend_follows_means_on_any_scale(UNUSED void **state)
{
	AUTO(profile) struct profile *profile = machine_create(0.25, 0.75, 0);
	AUTO_JSON json_t *digest = figures_digest(profile);
	AUTO_JSON json_t *trend = NULL;

	assert_succeeds(query_trend(&(struct trend_run){digest}, 1,
				    &(struct trend_request){.scale = "second"}, &trend));
	assert_json(trend, "metric.name", "'cpu.busy'");
	assert_json(trend, "points", "[{'value': 0.5}]");
}

static void any_values_give_shares_within_bounds(UNUSED void **state)
{
	static const int64_t odd[] = {INT64_MIN, -1, 0, 1, NS_PER_S, INT64_MAX};
	uint64_t seed = 6;

	for (int round = 0; round < 200; round++) {
		AUTO(profile) struct profile *profile = machine_create(0.5, 0.5, 0);

		add_steady(profile, "disk.busy-time", "\xff", 1e9);
		add_steady(profile, "memory.total-bytes", "", 1e9);
		add_steady(profile, "machine.available-bytes", "", 1e6);
		add_process(profile, "\xff", 1, 0, 1, 1);
		profile->processes.items[0].user_ns = odd[random_below(&seed, ARRAY_LENGTH(odd))];
		profile->processes.items[0].seen_ns = odd[random_below(&seed, ARRAY_LENGTH(odd))];
		profile->executions.items[0].elapsed_ns =
			odd[random_below(&seed, ARRAY_LENGTH(odd))];
		VECTOR_EACH(reading, &profile->readings) {
			int64_t *members[] = {&reading->time_ns, &reading->interval_ns,
					      &reading->value};

			if (random_below(&seed, 8) == 0)
				*members[random_below(&seed, 3)] =
					odd[random_below(&seed, ARRAY_LENGTH(odd))];
		}

		AUTO_JSON json_t *report = report_of(profile);
		AUTO_JSON json_t *comparison = compare(profile, profile);
		double busy = json_number_value(json_at(report, "system.cpu.figures.busy.peak"));

		assert_true(busy >= 0 && busy <= 1);
		assert_string_not_equal(json_get_text(comparison, "verdict"), "different");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cpus_have_shares_peaks_and_an_order),
		cmocka_unit_test(totals_count_no_traffic_twice),
		cmocka_unit_test(each_finding_is_earned_and_only_then),
		cmocka_unit_test(one_brief_stall_is_no_shortage_of_memory),
		cmocka_unit_test(one_full_cpu_is_named),
		cmocka_unit_test(a_very_short_run_says_so),
		cmocka_unit_test(processes_are_sorted_searched_and_paged),
		cmocka_unit_test(a_configuration_is_cut_to_its_shape),
		cmocka_unit_test(two_machines_differ_only_beyond_noise),
		cmocka_unit_test(a_trend_follows_means_on_any_scale),
		cmocka_unit_test(any_values_give_shares_within_bounds),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
