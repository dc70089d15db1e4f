#include "agent/analyses/system/devices.h"
#include "agent/meter/meter.h"
#include "agent/meter/statistics_file.h"
#include "core/base/clock.h"
#include "tests/unit/unit.h"

static const struct series_type amount = {"disk.reads", "count"};

static void note_at(struct meter_log *log, int64_t time_s, int64_t total)
{
	log->time_ns = time_s * NS_PER_S;
	meter_log_note(log, &amount, "sda", total);
}

static void assert_reading(const struct meter_log *log, size_t index, int64_t time_s,
			   int64_t interval_s, int64_t value)
{
	assert_int_equal(log->readings.items[index].time_ns, time_s * NS_PER_S);
	assert_int_equal(log->readings.items[index].interval_ns, interval_s * NS_PER_S);
	assert_int_equal(log->readings.items[index].value, value);
}

static void a_total_that_falls_leaves_a_gap_and_one_unread_a_longer_interval(void **state UNUSED)
{
	struct meter_log log = {0};
	const int64_t totals[] = {100, 130, 5, 7, -1, 10};

	for (size_t i = 0; i < ARRAY_LENGTH(totals); i++)
		note_at(&log, (int64_t)i, totals[i]);
	assert_int_equal(log.readings.count, 3);
	assert_reading(&log, 0, 1, 1, 30);
	assert_reading(&log, 1, 3, 1, 2);
	assert_reading(&log, 2, 5, 2, 3);
	assert_int_equal(log.series.items[0].source, SOURCE_MEASURED);
	meter_log_deinit(&log);
}

static void what_happens_between_executions_belongs_to_neither(void **state UNUSED)
{
	struct meter_log log = {0};

	note_at(&log, 0, 100);
	note_at(&log, 1, 110);
	meter_log_begin_execution(&log, 1);
	note_at(&log, 0, 500);
	note_at(&log, 2, 501);
	assert_int_equal(log.readings.count, 2);
	assert_reading(&log, 1, 2, 2, 1);
	assert_int_equal(log.readings.items[1].execution, 1);
	meter_log_deinit(&log);
}

static void a_series_that_was_never_read_is_unavailable_and_not_zero(void **state UNUSED)
{
	struct meter_log log = {0};

	note_at(&log, 0, -1);
	note_at(&log, 1, -1);
	assert_int_equal(log.readings.count, 0);
	assert_int_equal(log.series.items[0].source, SOURCE_UNAVAILABLE);
	meter_log_deinit(&log);
}

static void a_week_takes_few_readings(void **state UNUSED)
{
	size_t count = 0;

	for (int64_t time_ns = 0; time_ns < NS_PER_S * 7 * SECONDS_PER_DAY; count++)
		time_ns = meter_next_reading_ns(time_ns);
	assert_in_range(count, 1000, 2500);
}

static void a_key_is_a_whole_word_at_the_start_of_a_line(void **state UNUSED)
{
	const char *text = "SwapCached: 1 kB\nCached:\t2 kB\npgscan_direct_throttle 3\n"
			   "pgscan_direct 4\nsome avg10=0.10 total=55\n";

	assert_int_equal(statistics_number(text, "Cached"), 2048);
	assert_int_equal(statistics_number(text, "pgscan_direct"), 4);
	assert_int_equal(statistics_number(text, "pgscan"), -1);
	assert_int_equal(statistics_pressure_ns(text, "some"), 55000);
	assert_int_equal(statistics_pressure_ns(text, "full"), -1);
}

static void disks_of_an_old_kernel_have_fewer_columns(void **state UNUSED)
{
	char text[] = "   7       0 idle0 0 0 0 0 0 0 0 0 0 0 0\n"
		      " 104       0 cciss/c9d9 1 2 3 4 5 6 7 8 9 10 11\n";
	AUTO_VECTOR struct device_list disks = {0};

	device_list_parse(DEVICE_DISK, text, &disks);
	assert_int_equal(disks.count, 1);
	assert_string_equal(disks.items[0].name, "cciss/c9d9");
	assert_int_equal(disks.items[0].columns[10], 11);
	assert_int_equal(disks.items[0].columns[15], -1);

	AUTO_FREE char *path = device_path(DEVICE_DISK, disks.items[0].name, "queue/scheduler");

	assert_string_equal(path, "/sys/class/block/cciss!c9d9/queue/scheduler");
}

static void an_interface_may_touch_its_first_number(void **state UNUSED)
{
	char text[] = "Inter-|   Receive\n face |bytes packets\nlongname9:123456789012 7\n";
	AUTO_VECTOR struct device_list interfaces = {0};

	device_list_parse(DEVICE_INTERFACE, text, &interfaces);
	assert_int_equal(interfaces.count, 1);
	assert_string_equal(interfaces.items[0].name, "longname9");
	assert_int_equal(interfaces.items[0].columns[0], 123456789012);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_total_that_falls_leaves_a_gap_and_one_unread_a_longer_interval),
		cmocka_unit_test(what_happens_between_executions_belongs_to_neither),
		cmocka_unit_test(a_series_that_was_never_read_is_unavailable_and_not_zero),
		cmocka_unit_test(a_week_takes_few_readings),
		cmocka_unit_test(a_key_is_a_whole_word_at_the_start_of_a_line),
		cmocka_unit_test(disks_of_an_old_kernel_have_fewer_columns),
		cmocka_unit_test(an_interface_may_touch_its_first_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
