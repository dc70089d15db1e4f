/* The recorder's handling of what a real kernel produces only now and then. */
#include "agent/recorder/accounting.h"
#include "agent/recorder/address_space.h"
#include "agent/recorder/collector.h"
#include "core/base/clock.h"
#include "core/disasm/skid.h"
#include "tests/unit/unit.h"

static const struct record_layout layout = {PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					    PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD};

/* Raw records of 64-bit words, each starting with its header. */
struct word_source {
	struct record_source source;
	struct cursor words;
};

#define HEADER(type, misc, words) ((type) | (uint64_t)(misc) << 32 | (uint64_t)(words)*8 << 48)
#define TRAILER 7 | 7ULL << 32, 1000, 0

static bool next_of_words(struct record_source *source, struct perf_record *out)
{
	struct cursor *words = &((struct word_source *)source)->words;
	struct cursor ahead = *words;
	size_t size = CURSOR_READ(&ahead, struct perf_event_header).size;

	if (ahead.failed)
		return false;
	perf_record_parse(&layout, cursor_over(cursor_bytes(words, size), size), out);
	return true;
}

static struct harvest collect(const uint64_t *words, size_t size)
{
	const struct debug_search search = {0};
	AUTO(collector) struct collector *collector =
		collector_create(CALL_STACK_NONE, TARGET_LAUNCH, &search, -1);
	struct word_source source = {{next_of_words}, cursor_over(words, size)};

	collector_consume(collector, &source.source);
	return collector_take_harvest(collector);
}

/* The kinds of the warnings, each followed by a space. */
static char *warning_kinds(const struct accounting *accounting, struct profile *profile)
{
	AUTO_JSON json_t *warnings = json_array();
	struct buffer kinds = {0};

	accounting_write(accounting, profile, warnings);
	for (size_t i = 0; i < json_array_size(warnings); i++)
		buffer_format(&kinds, "%s ", json_get_text(json_array_get(warnings, i), "kind"));
	return buffer_take(&kinds);
}

static struct accounting clean_second(void)
{
	static const struct sampling_plan plan = {.frequency_hz = 1000};

	return (struct accounting){
		.plan = &plan,
		.report.execution = {NS_PER_S, NS_PER_S, 0, ENDING_EXITED},
		.report.machine_busy_ns = NS_PER_S,
		.sample_count = 1000,
		.sampled_weight = NS_PER_S,
	};
}

static void throttling_and_loss_are_counted_and_shown(void **state)
{
	const uint64_t words[] = {
		HEADER(PERF_RECORD_THROTTLE, 0, 7),   1000, 1,	1,	 TRAILER,
		HEADER(PERF_RECORD_UNTHROTTLE, 0, 7), 1000, 1,	1,	 TRAILER,
		HEADER(PERF_RECORD_THROTTLE, 0, 7),   1000, 1,	1,	 TRAILER,
		HEADER(PERF_RECORD_LOST, 0, 6),	      1,    35, TRAILER,
	};
	AUTO(harvest) struct harvest harvest = collect(words, sizeof(words));
	AUTO(profile) struct profile *profile = profile_create();
	struct accounting accounting = clean_second();

	(void)state;
	assert_owned_text(warning_kinds(&accounting, profile), "");
	accounting.tally = harvest.tally;
	assert_owned_text(warning_kinds(&accounting, profile), "lost-samples throttled ");
	assert_int_equal(json_get_integer(json_object_get(profile->facts, "quality"), "throttles"),
			 2);
	assert_int_equal(
		json_get_integer(json_object_get(profile->facts, "quality"), "lost_samples"), 35);
}

static void steal_time_is_shown_when_it_is_notable(void **state)
{
	AUTO(profile) struct profile *profile = profile_create();
	struct accounting accounting = clean_second();

	(void)state;
	accounting.report.steal_ns = 50 * NS_PER_MS;
	assert_owned_text(warning_kinds(&accounting, profile), "");
	accounting.report.steal_ns = NS_PER_S;
	assert_owned_text(warning_kinds(&accounting, profile), "steal ");
	assert_float_equal(
		json_get_number(json_object_get(profile->facts, "quality"), "steal_share"), 0.5,
		1e-6);
}

static void samples_keep_their_periods_and_a_guest_gets_no_local_name(void **state)
{
	const uint64_t words[] = {
		HEADER(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, 6),
		0xffffffff81000010,
		TRAILER,
		3,
		HEADER(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_GUEST_KERNEL, 6),
		0xffffffff81000010,
		TRAILER,
		9000,
		/* Cut short, so it must be left out. */
		HEADER(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, 2),
		0xffffffff81000010,
	};
	AUTO(harvest) struct harvest harvest = collect(words, sizeof(words));

	(void)state;
	assert_int_equal(harvest.samples.count, 2);
	assert_int_equal(harvest.samples.items[0].weight, 3);
	assert_int_equal(harvest.samples.items[1].weight, 9000);
	assert_string_equal(harvest.modules.items[0].path, "[kernel]");
	assert_string_equal(harvest.modules.items[1].path, "[guest]");
}

static void the_latest_mapping_of_an_address_wins(void **state)
{
	enum {
		PAGES = 64,
		MAPPINGS = 300
	};
	static struct binary binaries[MAPPINGS];
	const struct binary *expected[PAGES] = {0};
	struct address_space space = {0};
	uint64_t seed = 1;

	(void)state;
	for (size_t i = 0; i < MAPPINGS; i++) {
		uint64_t first = random_below(&seed, PAGES);
		uint64_t count = 1 + random_below(&seed, (PAGES - first + 3) / 4);

		address_space_map(&space, &(struct mapping_record){first << 12, count << 12},
				  &binaries[i]);
		for (uint64_t page = 0; page < PAGES; page++) {
			const struct mapping *found =
				address_space_find(&space, page << 12 | 0xfff);

			if (page - first < count)
				expected[page] = &binaries[i];
			assert_ptr_equal(found ? found->binary : NULL, expected[page]);
		}
	}
	address_space_deinit(&space);
}

static void skid_moves_back_only_where_the_instruction_before_is_known(void **state)
{
	static const uint8_t code[] = {
		0x31, 0xc0,		      /*  0: xor eax, eax */
		0x03, 0x07,		      /*  2: add eax, [rdi]; a jump target */
		0x48, 0xff, 0xce,	      /*  4: dec rsi */
		0x75, 0xf9,		      /*  7: jnz 2 */
		0xe8, 0x00, 0x01, 0x00, 0x00, /*  9: call elsewhere */
		0x90,			      /* 14: nop; reached by a return */
		0xf3, 0xa4,		      /* 15: rep movsb; interrupted halfway */
		0xc3,			      /* 17: ret */
	};
	static const uint8_t expected[sizeof(code)] = {[4] = 2, [7] = 3, [9] = 2, [17] = 2};
	AUTO_FREE uint8_t *table = skid_table_create(
		&architecture_x86_64, &(struct code_view){code, sizeof(code), 0x1000});

	(void)state;
	assert_memory_equal(table, expected, sizeof(code));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(throttling_and_loss_are_counted_and_shown),
		cmocka_unit_test(steal_time_is_shown_when_it_is_notable),
		cmocka_unit_test(samples_keep_their_periods_and_a_guest_gets_no_local_name),
		cmocka_unit_test(the_latest_mapping_of_an_address_wins),
		cmocka_unit_test(skid_moves_back_only_where_the_instruction_before_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
