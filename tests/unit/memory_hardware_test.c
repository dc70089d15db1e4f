/* What PEBS and IBS would say, from generated records to the judgement of a line. */
#include "agent/analyses/memory/data_source.h"
#include "agent/analyses/memory/hardware_events.h"
#include "core/base/path.h"
#include "core/query/memory/memory.h"
#include "tests/unit/made_up_pmus.h"
#include "tests/unit/sketch.h"

#define LOAD PERF_MEM_S(OP, LOAD)
#define STORE PERF_MEM_S(OP, STORE)
#define HIT(level) (PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, level))
#define HITM (LOAD | HIT(L3) | PERF_MEM_S(SNOOP, HITM))
#define PEER (2ULL << PERF_MEM_SNOOPX_SHIFT)

enum {
	LINE = 0x7000,
	LATENCY = 120,
};

/* Through the parser, with a weight whose upper parts are other latencies. */
static struct data_access decode(uint64_t address, uint64_t source)
{
	const struct record_layout layout = {PERF_SAMPLE_IP | PERF_SAMPLE_ADDR |
					     PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_SRC};
	const struct {
		struct perf_event_header header;
		uint64_t words[4];
	} bytes = {{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(bytes)},
		   {0x401000, address, 77ULL << 32 | LATENCY, source}};
	struct perf_record record;
	struct data_access row = {0};

	perf_record_parse(&layout, cursor_over(&bytes, sizeof(bytes)), &record);
	return data_source_fill(&record.sample, &row) ? row : (struct data_access){0};
}

static void sources_are_decoded(void **state UNUSED)
{
	static const struct {
		uint64_t source;
		uint32_t flags;
		enum memory_level level;
	} cases[] = {
		{LOAD | HIT(L1), ACCESS_READS, LEVEL_L1},
		{LOAD | HIT(LFB), ACCESS_READS, LEVEL_FILL_BUFFER},
		{LOAD | HIT(REM_RAM1), ACCESS_READS, LEVEL_REMOTE_MEMORY},
		{LOAD | PERF_MEM_S(LVLNUM, RAM), ACCESS_READS, LEVEL_MEMORY},
		{HITM, ACCESS_READS | ACCESS_HITM, LEVEL_OTHER_CACHE},
		{LOAD | PEER, ACCESS_READS | ACCESS_HITM, LEVEL_OTHER_CACHE},
		{STORE | PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, L1), ACCESS_WRITES,
		 LEVEL_BEYOND_L1},
		{LOAD | PERF_MEM_S(LOCK, LOCKED), ACCESS_READS | ACCESS_WRITES | ACCESS_ATOMIC},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		struct data_access row = decode(LINE, cases[i].source);

		assert_int_equal(row.flags, ACCESS_HARDWARE | cases[i].flags);
		assert_int_equal(row.level, cases[i].level);
		assert_true(row.address == LINE && row.latency == LATENCY);
	}
	assert_int_equal(decode(LINE, PERF_MEM_S(OP, NA)).flags, 0);
	assert_int_equal(decode(0, LOAD).flags, 0);
}

/* Two threads each store to and load from their word, `distance` bytes apart. */
static json_t *judge(uint64_t distance, uint64_t load_source)
{
	AUTO(profile) struct profile *profile = sketch_create();
	json_t *memory = NULL;

	sketch_add(profile, "main > work|work.c|12", 1);
	for (uint32_t tid = 1; tid <= 2; tid++)
		VECTOR_PUSH(&profile->threads, (struct thread){.pid = 1, .tid = tid});
	for (uint32_t i = 0; i < 40; i++) {
		struct data_access row =
			decode(LINE + i % 2 * distance, i < 10 ? STORE : load_source);

		row.thread = row.cpu = i % 2;
		row.stack = profile->samples.items[0].stack;
		row.location = profile->stacks.items[row.stack].location;
		row.labels = NO_INDEX;
		VECTOR_PUSH(&profile->accesses, row);
	}
	assert_succeeds(profile_validate(profile));
	assert_succeeds(query_memory(profile, &(struct selection){0}, 0, &memory));
	return memory;
}

static void measured_lines_are_judged(void **state UNUSED)
{
	AUTO_JSON json_t *beside = judge(8, HITM);
	AUTO_JSON json_t *same = judge(0, HITM);
	AUTO_JSON json_t *quiet = judge(8, LOAD | HIT(L1));

	assert_json(beside, "lines.0",
		    "{'kind': 'false-sharing', 'evidence': 'hardware', 'hitm': 30, 'line': 12,"
		    " 'hitm_cycles': 120, 'offsets': [{'offset': 0, 'hitm': 15}, {'offset': 8}]}");
	assert_json(beside, "instructions.0",
		    "{'samples': 40, 'hitm': 30, 'sources': {'another cache': 30}}");
	assert_json(same, "lines.0.kind", "'true-sharing'");
	assert_json(quiet, "", "{'line_count': 0, 'hardware_samples': 40}");
}

static int open_anything(struct perf_event_attr *attr UNUSED)
{
	return 0;
}

static void choose(void **state, enum made_up_machine machine, enum sampling_range range,
		   struct sampled_events *events)
{
	AUTO_FREE char *directory =
		path_directory(made_up_catalog(state, machine)->pmus.items[0].path);

	hardware_events_choose(events,
			       &(struct event_venue){directory, open_anything, {0}, range, 999});
}

static void intel_samples_slow_loads_on_the_cores_that_can(void **state)
{
	AUTO(sampled_events) struct sampled_events events = {0};

	choose(state, MACHINE_INTEL_HYBRID, RANGE_USER, &events);
	assert_int_equal(events.count, 1);

	const struct perf_event_attr *attr = &named_event_on_cpu(&events.items[0].named, 0)->attr;

	assert_true(attr->config == 0x1cd && attr->config1 == 30 && attr->precise_ip == 2);
	assert_null(named_event_on_cpu(&events.items[0].named, 4));
}

static void amd_has_ibs_for_those_who_may_sample_the_kernel(void **state)
{
	AUTO(sampled_events) struct sampled_events events = {0};
	AUTO(sampled_events) struct sampled_events of_user = {0};

	choose(state, MACHINE_AMD, RANGE_ALL, &events);
	assert_int_equal(events.count, 1);
	assert_int_equal(events.items[0].named.encodings.items[0].attr.config, 1 << 19);
	made_up_pmus_remove(state);
	choose(state, MACHINE_AMD, RANGE_USER, &of_user);
	assert_int_equal(of_user.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sources_are_decoded),
		cmocka_unit_test(measured_lines_are_judged),
		cmocka_unit_test_teardown(intel_samples_slow_loads_on_the_cores_that_can,
					  made_up_pmus_remove),
		cmocka_unit_test_teardown(amd_has_ibs_for_those_who_may_sample_the_kernel,
					  made_up_pmus_remove),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
