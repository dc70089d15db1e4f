/* Valgrind's dumps and log, whole and broken; and the caches that it is given. */
#include <fcntl.h>
#include <string.h>

#include "agent/analyses/simulate/events.h"
#include "agent/analyses/simulate/log_line.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"

#define WHO "pid: 42\ncmd:  ./app\nthread: 2\n"
#define COLUMNS "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n"
#define HEAD WHO "positions: instr\n" COLUMNS

static const char whole_dump[] = "# callgrind format\n"
				 "desc: Timerange: Basic block 10 - 250\n"
				 "desc: Trigger: --dump-before=fork\n" HEAD "summary: 1\n\n"
				 "ob=/my lib.so\nfl=a.c\nfn=f\n"
				 "0x1040 5 4 0 1 3 0 1 2 0 9 8 7 6\n"
				 "cob=/other\ncfn=g\ncalls=1 0x2000 \n0x1044 1000 1000\n"
				 "0x1048 2\n\n"
				 "ob=???\nfn=0x0000000000109030\n0x109030 1 1\n\n"
				 "totals: 8 5 0 1 3 0 1 2 0 9 8 7 6\n";

static struct error *parse(const char *text, size_t size, struct dump *dump)
{
	AUTO(buffer) struct buffer buffer = {0};

	buffer_append(&buffer, text, size);
	return dump_parse(&buffer, dump);
}

static int64_t value_of(const char *event, const struct dump_row *row)
{
	return simulated_event_value(simulated_event_find(event), &row->costs);
}

static void a_dump_gives_each_instructions_own_cost(void **state UNUSED)
{
	AUTO(dump) struct dump dump = {0};

	assert_succeeds(parse(whole_dump, strlen(whole_dump), &dump));
	assert_true(dump.pid == 42 && dump.thread == 2 && dump.cause == DUMP_BEFORE_CALL);
	assert_true(dump.first_block == 10 && dump.last_block == 250);
	assert_int_equal(dump.rows.count, 3);

	const struct dump_row *rows = dump.rows.items;

	assert_string_equal(string_pool_get(&dump.objects, rows[1].object), "/my lib.so");
	assert_int_equal(rows[1].address, 0x1048);
	assert_true(rows[2].object == NO_INDEX && rows[2].address == 0x109030);
	assert_int_equal(value_of("instructions:u", rows), 5);
	assert_int_equal(value_of("l1-dcache-loads", rows), 4);
	assert_int_equal(value_of("LLC-loads", rows), 3);
	assert_int_equal(value_of("LLC-load-misses", rows), 2);
	assert_int_equal(value_of("cache-references", rows), 1 + 3);
	assert_int_equal(value_of("cache-misses", rows), 1 + 2);
	assert_int_equal(value_of("branch-instructions", rows), 9 + 7);
	assert_int_equal(value_of("branch-misses", rows), 8 + 6);
}

static void a_broken_dump_is_refused(void **state UNUSED)
{
	static const char *const cases[] = {
		HEAD "0x10 1\ntotals: 2\n",
		HEAD "0x10 -1\ntotals: -1\n",
		HEAD "0x10 1x\ntotals: 1\n",
		HEAD "0x10 99999999999999999999999\ntotals: 99999999999999999999999\n",
		HEAD "0x10 1 0 0 0 0 0 0 0 0 0 0 0 0 0\ntotals: 1\n",
		HEAD "0x10 1\ntotals: 1\n0x20 1\n",
		WHO "positions: line\n" COLUMNS "10 1\ntotals: 1\n",
		WHO "positions: instr\n0x10 1\ntotals: 1\n",
		WHO "positions: instr\nevents: Ir\n0x10 1\ntotals: 1\n",
		WHO "positions: instr\nevents: Ir Ir Ir Ir Ir Ir Ir Ir Ir Ir Ir Ir Ir\ntotals: 0\n",
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		AUTO(dump) struct dump dump = {0};

		assert_fails(parse(cases[i], strlen(cases[i]), &dump), ERROR_CORRUPT, "malformed");
	}
	for (size_t size = 0; size < strlen(whole_dump); size++) {
		AUTO(dump) struct dump dump = {0};

		assert_fails(parse(whole_dump, size, &dump), ERROR_CORRUPT, "cut short");
	}
}

static void a_changed_byte_never_changes_the_counts(void **state UNUSED)
{
	uint64_t seed = 7;

	for (int round = 0; round < 5000; round++) {
		AUTO_FREE char *text = text_copy(whole_dump);
		AUTO(dump) struct dump dump = {0};
		struct costs sum = {0};

		text[random_below(&seed, strlen(whole_dump))] = (char)random_below(&seed, 256);

		AUTO(error) struct error *error = parse(text, strlen(whole_dump), &dump);

		VECTOR_EACH(row, &dump.rows)
			costs_add(&sum, &row->costs);
		assert_true(error || (sum.of[COST_INSTRUCTIONS] == 8 && sum.of[COST_LOADS] == 5));
	}
}

static void the_log_is_understood(void **state UNUSED)
{
	static const struct {
		const char *line;
		struct log_line expected;
	} cases[] = {
		{"==12== Command: ./a\\ b -x", {LOG_START, 12, "./a\\ b -x"}},
		{"--12-- Reading syms from /a b.so", {LOG_OBJECT, 12, "/a b.so"}},
		{"--12--    svma 0x0000001040, avma 0x0000109040", {LOG_BIAS, 12, NULL, 0x108000}},
		{"--12--    svma 0x1040", {LOG_OTHER}},
		{"--9--    --half-an-opt--13-- Dump to /t/dump.13-01",
		 {LOG_DUMP_BEGUN, 13, "/t/dump.13-01"}},
		{"vex amd64->IR: unhandled instruction bytes: 0x62 0xF1",
		 {LOG_BAD_BYTES, 0, "0x62 0xF1"}},
		{"Callgrind: bb.c:1 (f): Assertion 'x' failed.", {LOG_FAILURE}},
		{"==12=", {LOG_OTHER}},
		{"==== Dumping done.", {LOG_OTHER}},
		{"", {LOG_OTHER}},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const struct log_line line = log_line_parse(cases[i].line);

		assert_int_equal(line.news, cases[i].expected.news);
		assert_int_equal(line.pid, cases[i].expected.pid);
		assert_int_equal(line.number, cases[i].expected.number);
		if (cases[i].expected.text)
			assert_string_equal(line.text, cases[i].expected.text);
	}
}

/* `values` has its level, type, size, ways and line size; a NULL leaves that file out. */
static void put_cache(const char *folder, int index, const char *const values[5])
{
	static const char *const names[] = {"level", "type", "size", "ways_of_associativity",
					    "coherency_line_size"};
	AUTO_FREE char *cache = text_format("%s/index%d", folder, index);

	assert_succeeds(file_make_directories(cache, 0755));
	for (size_t i = 0; i < ARRAY_LENGTH(names) && values[i]; i++) {
		AUTO_FREE char *path = path_join(cache, names[i]);
		AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);

		assert_true(file_write_all(fd, values[i], strlen(values[i])));
	}
}

static void assert_cache(const char *folder, enum cache_role role, const char *option,
			 const char *text)
{
	const struct geometry geometry = geometry_read(folder);
	AUTO(text_list) struct text_list options = {0};

	geometry_add_options(&geometry, &options);
	assert_string_equal(options.items[role], option);
	assert_owned_text(modelled_cache_describe(&geometry.caches[role]), text);
}

static void caches_are_fitted_to_valgrind(void **state UNUSED)
{
	AUTO(data_fixture) struct data_fixture fixture = data_fixture_create();
	const char *folder = fixture.folder;

	put_cache(folder, 0, (const char *[5]){"1", "Data", "48K", "12", "64"});
	put_cache(folder, 1, (const char *[5]){"1", "Instruction"});
	put_cache(folder, 2, (const char *[5]){"2", "Unified", "1024K", "0", "16"});
	assert_cache(folder, CACHE_DATA, "--D1=49152,12,64",
		     "48 KiB, 12-way, 64-byte lines, as this machine's L1");
	assert_cache(folder, CACHE_INSTRUCTIONS, "--I1=32768,8,64",
		     "32 KiB, 8-way, 64-byte lines, assumed");
	assert_cache(folder, CACHE_LAST, "--LL=1048576,16,32",
		     "1 MiB, 16-way, 32-byte lines, adjusted from this machine's L2 (1 MiB, "
		     "16-byte lines)");

	put_cache(folder, 3, (const char *[5]){"3", "Unified", "36608K", "11", "64"});
	assert_cache(folder, CACHE_LAST, "--LL=37748736,18,64",
		     "36 MiB, 18-way, 64-byte lines, adjusted from this machine's L3 (35.75 MiB, "
		     "11-way, 64-byte lines)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_dump_gives_each_instructions_own_cost),
		cmocka_unit_test(a_broken_dump_is_refused),
		cmocka_unit_test(a_changed_byte_never_changes_the_counts),
		cmocka_unit_test(the_log_is_understood),
		cmocka_unit_test(caches_are_fitted_to_valgrind),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
