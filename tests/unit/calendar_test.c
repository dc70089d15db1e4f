/* Time zones, and when a schedule's turns come. */
#include <time.h>

#include "core/base/file.h"
#include "core/calendar/date_text.h"
#include "core/calendar/timing.h"
#include "core/calendar/zone_rule.h"
#include "tests/unit/unit.h"

#define DATABASE "/usr/share/zoneinfo/"

static void skip_without_database(void)
{
	if (access(DATABASE "Europe/Berlin", R_OK) == 0)
		return;
	print_message("the tzdata package is not installed\n");
	skip();
}

/* The C library reads the date, so that the code under test does not check itself. */
static int64_t utc(const char *text)
{
	struct tm date = {0};

	assert_non_null(strptime(text, "%Y-%m-%d %H:%M", &date));
	return timegm(&date) * 1000;
}

static int64_t library_offset_s(time_t instant)
{
	struct tm date;

	localtime_r(&instant, &date);
	return date.tm_gmtoff;
}

static void use_library_zone(const char *name)
{
	setenv("TZ", name, 1);
	tzset();
}

static void offsets_match_the_c_library(UNUSED void **state)
{
	/* Both hemispheres, half hours, a negative summer, and changes before midnight or after. */
	static const char *const names[] = {
		"Europe/Berlin",      "America/New_York", "Australia/Lord_Howe", "Europe/Dublin",
		"America/Santiago",   "Asia/Kolkata",	  "Africa/Casablanca",	 "America/Nuuk",
		"Pacific/Chatham",    "Asia/Jerusalem",	  "Pacific/Apia",	 "Antarctica/Troll",
		"Pacific/Kiritimati", "Etc/GMT+12",
	};
	static const char *const years[] = {"2011-01-01 0:0", "2032-01-01 0:0", "2100-01-01 0:0"};

	skip_without_database();
	for (size_t i = 0; i < ARRAY_LENGTH(names) * ARRAY_LENGTH(years); i++) {
		const char *name = names[i / ARRAY_LENGTH(years)];
		int64_t start = utc(years[i % ARRAY_LENGTH(years)]) / 1000;
		AUTO(time_zone) struct time_zone *zone = NULL;

		assert_succeeds(time_zone_load(name, &zone));
		use_library_zone(name);
		for (int64_t at = start; at < start + 366L * SECONDS_PER_DAY; at += 1800) {
			if (time_zone_offset_s(zone, at) != library_offset_s(at))
				fail_msg("%s at %lld", name, (long long)at);
		}
	}
}

static void rules_by_day_numbers_match_the_c_library(UNUSED void **state)
{
	static const char *const rules[] = {"AAA3BBB,J60/0,J300", "<+04>-4<+05>,59/1:30,300/-2"};
	static const char *const broken[] = {"",      "EST",	       "EST5EDT,M3.2.0",
					     "<+1-1", "A1B,M13.1.0,1", "A1B,J0,J5"};
	struct zone_rule rule;

	for (size_t i = 0; i < ARRAY_LENGTH(rules); i++) {
		assert_true(zone_rule_parse(rules[i], &rule));
		use_library_zone(rules[i]);
		for (int64_t at = utc("2031-01-01 0:0") / 1000; at < utc("2033-01-01 0:0") / 1000;
		     at += 1800)
			assert_int_equal(zone_rule_offset_s(&rule, at), library_offset_s(at));
	}
	for (size_t i = 0; i < ARRAY_LENGTH(broken); i++)
		assert_false(zone_rule_parse(broken[i], &rule));
}

static void only_zones_are_loaded(UNUSED void **state)
{
	static const char *const names[] = {
		"Mars/Olympus", "Europe", "../zoneinfo/UTC", "/etc/localtime", "localtime",
		"leapseconds",	""};
	AUTO(time_zone) struct time_zone *zone = NULL;
	AUTO(buffer) struct buffer bytes = {0};

	skip_without_database();
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		assert_fails(time_zone_load(names[i], &zone), ERROR_INVALID, "time zone");
	assert_succeeds(file_read(DATABASE "Europe/Berlin", 1 << 20, &bytes));
	for (size_t size = bytes.size; size-- > 0;) {
		/* Cut just after its first newline, the footer reads as an empty one. */
		if (size && bytes.bytes[size - 1] == '\n')
			continue;
		buffer_set_size(&bytes, size);
		assert_fails(time_zone_parse("cut", &bytes, &zone), ERROR_INVALID,
			     "cannot be read");
	}
	assert_succeeds(time_zone_load("asia/calcutta", &zone));
	assert_string_equal(time_zone_name(zone), "Asia/Calcutta");
	assert_int_equal(time_zone_offset_s(zone, 2000000000), 19800);
}

static void the_system_zone_follows_tz(UNUSED void **state)
{
	skip_without_database();
	use_library_zone(":" DATABASE "Asia/Tokyo");
	assert_owned_text(time_zone_system_name(), "Asia/Tokyo");
	use_library_zone("not a zone");
	assert_owned_text(time_zone_system_name(), "UTC");
}

/* `turns` are in UTC and end in NULL. The first is where the search starts. */
static void assert_daily_turns(const char *zone, const char *time, const char *const *turns)
{
	struct timing timing = {.kind = TIMING_DAILY, .time_zone = (char *)zone};
	int64_t at = utc(*turns++);

	assert_true(time_of_day_parse(time, &timing.time_of_day_s));
	for (; *turns; turns++) {
		assert_succeeds(timing_next(&timing, at, &at));
		assert_int_equal(at, utc(*turns));
	}
}

#define TURNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void a_daily_turn_comes_once_across_gaps_and_repeats(UNUSED void **state)
{
	skip_without_database();
	/* 02:30 is skipped on 30 March 2025, and comes twice on 26 October. */
	assert_daily_turns(
		"Europe/Berlin", "02:30",
		TURNS("2025-03-29 0:0", "2025-03-29 1:30", "2025-03-30 1:30", "2025-03-31 0:30"));
	assert_daily_turns(
		"Europe/Berlin", "02:30",
		TURNS("2025-10-25 0:0", "2025-10-25 0:30", "2025-10-26 0:30", "2025-10-27 1:30"));
	assert_daily_turns("America/New_York", "1:30 am",
			   TURNS("2024-11-03 0:0", "2024-11-03 5:30", "2024-11-04 6:30"));
	/* Midnight itself is skipped. */
	assert_daily_turns("America/Santiago", "00:00",
			   TURNS("2024-09-07 4:0", "2024-09-08 4:00", "2024-09-09 3:00"));
	/* 30 December 2011 was left out altogether. */
	assert_daily_turns("Pacific/Apia", "12:00",
			   TURNS("2011-12-29 0:0", "2011-12-29 22:00", "2011-12-30 22:00",
				 "2011-12-31 22:00"));
	assert_daily_turns("Pacific/Kiritimati", "00:30",
			   TURNS("2030-01-01 10:29", "2030-01-01 10:30", "2030-01-02 10:30"));
	assert_daily_turns("Etc/GMT+12", "23:30", TURNS("2030-01-01 0:0", "2030-01-01 11:30"));
}

static void an_interval_keeps_its_beat(UNUSED void **state)
{
	struct timing timing = {TIMING_INTERVAL, utc("2030-01-01 10:05"), .every_minutes = 30};
	int64_t next = 0;

	assert_succeeds(timing_next(&timing, utc("2029-06-01 0:0"), &next));
	assert_int_equal(next, timing.at);
	assert_succeeds(timing_next(&timing, timing.at, &next));
	assert_int_equal(next, utc("2030-01-01 10:35"));
	assert_succeeds(timing_next(&timing, utc("2030-02-01 7:50"), &next));
	assert_int_equal(next, utc("2030-02-01 8:05"));
	timing_rewind(&timing, utc("2029-06-01 0:0"));
	assert_succeeds(timing_next(&timing, utc("2029-06-01 0:0"), &next));
	assert_int_equal(next, utc("2029-06-01 0:05"));
	timing.kind = TIMING_ONCE;
	assert_succeeds(timing_next(&timing, timing.at, &next));
	assert_int_equal(next, 0);
}

static void dates_are_read_as_people_write_them(UNUSED void **state)
{
	static const char *const same[] = {
		"2031-07-09 14:30",
		" 2031-7-9  2:30 PM\r\n",
		"2031-07-09T14:30:00.000",
		"2031-07-09T12:30:00Z",
		"2031-07-09 18:00 +05:30",
		"2031-07-09T04:30-0800",
		"\u00a02031-07-09 \uff11\uff14\uff1a30",
		"1941366600000",
	};
	static const char *const broken[] = {
		"2031-02-29 10:00", "2031-07-09",	"2031-07-09 24:00",	 "2031-07-09 14",
		"2031-07-09 14:60", "09.07.2031 14:30", "2031-07-09 14:30 CEST", "2031-07-09 13 pm",
	};
	AUTO(time_zone) struct time_zone *zone = NULL;
	int64_t at = 0;

	skip_without_database();
	assert_succeeds(time_zone_load("Europe/Berlin", &zone));
	for (size_t i = 0; i < ARRAY_LENGTH(same); i++) {
		assert_true(date_time_parse(same[i], zone, &at));
		assert_int_equal(at, utc("2031-07-09 12:30"));
	}
	for (size_t i = 0; i < ARRAY_LENGTH(broken); i++)
		assert_false(date_time_parse(broken[i], zone, &at));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(offsets_match_the_c_library),
		cmocka_unit_test(rules_by_day_numbers_match_the_c_library),
		cmocka_unit_test(only_zones_are_loaded),
		cmocka_unit_test(the_system_zone_follows_tz),
		cmocka_unit_test(a_daily_turn_comes_once_across_gaps_and_repeats),
		cmocka_unit_test(an_interval_keeps_its_beat),
		cmocka_unit_test(dates_are_read_as_people_write_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
