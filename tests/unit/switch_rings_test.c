/* The reader of rings of switches, which this test writes to as the kernel would. */
#include "agent/perf/ring_reader.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "tests/unit/unit.h"

enum {
	CPUS = 2,
	RING_BYTES = 4096,
	MOST_RECORDS = 20000,
};

struct machine {
	struct ring_set rings;
	uint64_t untold[CPUS];
	int64_t now_ns;
	bool was_lost[MOST_RECORDS + 1]; /* by time */
};

static bool append(const struct ring *ring, const uint64_t *words, size_t count)
{
	uint8_t *data = (uint8_t *)ring->page + getpagesize();

	if (ring->page->data_head - ring->page->data_tail + 8 * count >= RING_BYTES)
		return false;
	for (size_t i = 0; i < count; i++, ring->page->data_head += 8)
		memcpy(data + ring->page->data_head % RING_BYTES, &words[i], 8);
	return true;
}

/* A notice of loss is written only together with a record. */
static void write_switch(struct machine *machine, size_t cpu)
{
	const struct ring *ring = &machine->rings.cpus.items[cpu].of[RING_SWITCHES];
	uint64_t time_ns = (uint64_t)++machine->now_ns;
	uint64_t *untold = &machine->untold[cpu];
	const uint64_t notice[] = {PERF_RECORD_LOST | 40ULL << 48, 0, *untold, 0, time_ns};
	const uint64_t record[] = {PERF_RECORD_SWITCH | 24ULL << 48, 7 | 7ULL << 32, time_ns};
	uint64_t both[8];

	memcpy(both, notice, sizeof(notice));
	memcpy(both + 5, record, sizeof(record));
	machine->was_lost[time_ns] = *untold ? !append(ring, both, 8) : !append(ring, record, 3);
	*untold = machine->was_lost[time_ns] ? *untold + 1 : 0;
}

static struct machine *machine_create(void)
{
	struct machine *machine = NEW(struct machine);

	machine->rings.roles = RING_BIT(RING_SWITCHES + 1) - 1;
	VECTOR_RESIZE(&machine->rings.cpus, CPUS);
	VECTOR_EACH(cpu, &machine->rings.cpus) {
		for (enum ring_role role = 0; role <= RING_SWITCHES; role++)
			cpu->of[role] = (struct ring){
				-1, RING_BYTES, calloc(1, (size_t)getpagesize() + RING_BYTES)};
	}
	return machine;
}

static void machine_destroy(struct machine *machine)
{
	VECTOR_EACH(cpu, &machine->rings.cpus) {
		for (enum ring_role role = 0; role <= RING_SWITCHES; role++)
			free(cpu->of[role].page);
	}
	vector_deinit(&machine->rings.cpus);
	free(machine);
}

struct reading {
	int64_t latest_ns;
	int64_t gap_end_ns;
	size_t gaps;
	size_t switches;
};

/* Whatever was lost before a switch must lie in a gap that was told before it. */
static void take(const struct machine *machine, const struct perf_record *record,
		 struct reading *reading)
{
	if (record->kind == RECORD_LOST_SWITCHES) {
		reading->gaps += record->gap_end_ns != 0;
		/* The reader's own clock is the real one, which stands for the present here. */
		int64_t end_ns =
			record->gap_end_ns > MOST_RECORDS ? machine->now_ns : record->gap_end_ns;

		reading->gap_end_ns = end_ns > reading->gap_end_ns ? end_ns : reading->gap_end_ns;
		return;
	}
	assert_int_equal(record->kind, RECORD_SWITCH_IN);
	assert_true(record->time_ns > reading->latest_ns);
	while (++reading->latest_ns < record->time_ns)
		assert_true(machine->was_lost[reading->latest_ns] &&
			    reading->latest_ns <= reading->gap_end_ns);
	reading->switches++;
}

static struct reading read_bursts(uint64_t seed, uint64_t longest_burst)
{
	struct machine *machine = machine_create();
	AUTO(ring_reader) struct ring_reader *reader =
		ring_reader_create(&machine->rings, &(struct sampling_plan){0});
	struct reading reading = {0};
	struct perf_record record;

	while (machine->now_ns < MOST_RECORDS / 2) {
		size_t busy_cpu = random_below(&seed, CPUS);

		for (uint64_t left = random_below(&seed, longest_burst); left > 0; left--)
			write_switch(machine, random_below(&seed, 8) ? busy_cpu : 1 - busy_cpu);

		struct record_source *source = ring_reader_start_round(reader, machine->now_ns);

		while (source->next(source, &record)) {
			take(machine, &record, &reading);
			if (random_below(&seed, 8) == 0)
				write_switch(machine, busy_cpu);
		}
	}
	machine_destroy(machine);
	return reading;
}

static void tells_of_a_gap_before_any_later_switch(UNUSED void **state)
{
	for (uint64_t seed = 1; seed <= 50; seed++)
		assert_true(read_bursts(seed, 400).gaps > 0);
}

static void tells_of_no_gap_while_there_is_room(UNUSED void **state)
{
	struct reading reading = read_bursts(1, 100);

	assert_int_equal(reading.gaps, 0);
	assert_int_equal(reading.switches, reading.latest_ns);
}

static void reads_the_format_of_the_tracepoint(UNUSED void **state)
{
	struct wakeup_tracepoint found =
		wakeup_tracepoint_parse("name: sched_wakeup\nID: 359\nformat:\n"
					"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
					"\tfield:char comm[16];\toffset:12;\tsize:16;\tsigned:0;\n"
					"\tfield:pid_t pid;\toffset:28;\tsize:4;\tsigned:1;\n");

	assert_int_equal(found.id, 359);
	assert_int_equal(found.tid_offset, 28);
	assert_int_equal(wakeup_tracepoint_parse("name: sched_wakeup\nID: 359\n").id, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tells_of_a_gap_before_any_later_switch),
		cmocka_unit_test(tells_of_no_gap_while_there_is_room),
		cmocka_unit_test(reads_the_format_of_the_tracepoint),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
