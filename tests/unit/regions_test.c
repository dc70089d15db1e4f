#include <string.h>

#include "agent/analyses/regions/region_counts.h"
#include "agent/analyses/regions/region_writer.h"
#include "core/base/clock.h"
#include "tests/unit/unit.h"

#define MS NS_PER_MS

/* One thread, whose clock starts at 1 s. */
struct stage {
	struct region_accounts accounts;
	struct marked_thread thread;
	struct thread_stamp now;
	int64_t from_ns;
	int64_t queued_ns;
	struct region_events events;
	struct reading_list readings;
	struct profile *profile;
};

static int set_up(void **state)
{
	struct stage *stage = calloc(1, sizeof(*stage));

	stage->thread.accounts = &stage->accounts;
	stage->now.time_ns = NS_PER_S;
	stage->events.stall_lack = "None.";
	stage->profile = profile_create();
	VECTOR_RESIZE(&stage->profile->executions, 1);
	*state = stage;
	return 0;
}

static int tear_down(void **state)
{
	struct stage *stage = *state;

	marked_thread_deinit(&stage->thread);
	region_accounts_deinit(&stage->accounts);
	vector_deinit(&stage->readings);
	profile_destroy(stage->profile);
	free(stage);
	return 0;
}

static bool try_mark(struct stage *stage, uint32_t kind, const char *name, bool pauses)
{
	struct marker marker = {kind, pauses, stage->now, (uint32_t)strlen(name)};

	memcpy(marker.name, name, marker.name_size);
	if (!marked_thread_reach(&stage->thread, &marker, stage->from_ns))
		return false;
	marked_thread_pass(&stage->thread, &marker, stage->from_ns, pauses);
	return true;
}

static void begin(struct stage *stage, const char *name)
{
	assert_true(try_mark(stage, PERFBOARD_BEGIN, name, false));
}

static void end(struct stage *stage)
{
	assert_true(try_mark(stage, PERFBOARD_END, "", false));
}

static void run(struct stage *stage, int64_t length_ns)
{
	stage->now.time_ns += length_ns;
	stage->now.cpu_ns += length_ns;
}

static void queue(struct stage *stage, int64_t length_ns)
{
	stage->now.time_ns += length_ns;
	stage->queued_ns += length_ns;
}

/* REASON_CPU finds it ready. */
static void look(struct stage *stage, enum wait_reason reason, int64_t weight_ns)
{
	const struct thread_sight sight = {stage->now, true, stage->queued_ns, reason != REASON_CPU,
					   reason};

	marked_thread_see(&stage->thread, &sight, weight_ns, true, stage->from_ns);
}

static void block(struct stage *stage, enum wait_reason reason, int64_t length_ns)
{
	stage->now.time_ns += length_ns;
	stage->now.counts[STAMP_VOLUNTARY_SWITCHES]++;
	if (reason != REASON_UNKNOWN)
		look(stage, reason, length_ns);
}

static void write_rows(struct stage *stage)
{
	AUTO(batch_encoder) struct batch_encoder encoder = {0};
	AUTO(region_writer) struct region_writer writer = {stage->profile, &encoder,
							   EVIDENCE_OF_LOOKS};
	AUTO(region_harvest) struct region_harvest harvest = {.events = &stage->events,
							      .is_last = true};
	const struct recording_window window = {stage->from_ns, stage->now.time_ns};

	marked_thread_catch_up(&stage->thread, window);
	marked_thread_cut(&stage->thread, window, &stage->accounts.figures);
	VECTOR_EACH(name, &stage->accounts.names.strings)
		text_list_add(&harvest.names, name->bytes);
	VECTOR_EACH(account, &stage->accounts.all)
		VECTOR_PUSH(&harvest.accounts, *account);
	VECTOR_EACH(figures, &stage->accounts.figures)
		VECTOR_PUSH(&harvest.figures, *figures);
	VECTOR_EACH(reading, &stage->readings)
		VECTOR_PUSH(&harvest.readings, *reading);
	VECTOR_RESIZE(&harvest.refusals,
		      region_events_task_slots(&stage->events) + STALL_SLOT_COUNT);
	region_writer_learn(&writer, &harvest);
	region_writer_write(&writer, &harvest);
	assert_succeeds(profile_validate(stage->profile));
}

static const struct region_time *row_of(const struct stage *stage, const char *name)
{
	VECTOR_EACH(row, &stage->profile->regions) {
		if (text_equals(profile_string(stage->profile, row->region), name))
			return row;
	}
	return NULL;
}

static void recursion_through_another_region_counts_once(void **state)
{
	struct stage *stage = *state;

	for (int i = 0; i < 4; i++) {
		begin(stage, i % 2 ? "b" : "a");
		run(stage, MS);
	}
	for (int i = 0; i < 4; i++)
		end(stage);
	write_rows(stage);
	assert_int_equal(row_of(stage, "a")->wall_ns, 4 * MS);
	assert_int_equal(row_of(stage, "b")->wall_ns, 3 * MS);
	assert_int_equal(row_of(stage, "a")->calls, 2);
	assert_int_equal(row_of(stage, "a")->recursive_calls, 1);
}

static void a_delay_goes_to_the_region_that_had_it(void **state)
{
	struct stage *stage = *state;

	look(stage, REASON_CPU, 0);
	begin(stage, "sleeps");
	block(stage, REASON_SLEEP, 30 * MS);
	block(stage, REASON_DISK, 10 * MS);
	queue(stage, 2 * MS);
	end(stage);
	begin(stage, "runs");
	run(stage, 5 * MS);
	queue(stage, 7 * MS);
	end(stage);
	look(stage, REASON_CPU, 14 * MS);
	write_rows(stage);
	assert_int_equal(row_of(stage, "sleeps")->waiting_ns[REASON_SLEEP], 30 * MS);
	assert_int_equal(row_of(stage, "sleeps")->waiting_ns[REASON_DISK], 10 * MS);
	assert_int_equal(row_of(stage, "sleeps")->waiting_ns[REASON_CPU], 2 * MS);
	assert_int_equal(row_of(stage, "sleeps")->wait_source, SOURCE_ESTIMATED);
	assert_int_equal(row_of(stage, "runs")->waiting_ns[REASON_CPU], 7 * MS);
	assert_int_equal(row_of(stage, "runs")->wait_source, SOURCE_MEASURED);
}

static void a_wait_that_no_look_saw_has_no_reason(void **state)
{
	struct stage *stage = *state;

	begin(stage, "a");
	block(stage, REASON_UNKNOWN, MS);
	end(stage);
	write_rows(stage);
	assert_int_equal(row_of(stage, "a")->waiting_ns[REASON_UNKNOWN], MS);
}

static void a_pause_is_in_no_region(void **state)
{
	struct stage *stage = *state;

	begin(stage, "outer");
	assert_true(try_mark(stage, PERFBOARD_BEGIN, "inner", true));
	block(stage, REASON_UNKNOWN, 9 * MS);
	assert_false(try_mark(stage, PERFBOARD_END, "", false));
	assert_true(try_mark(stage, PERFBOARD_RESUME, "", false));
	run(stage, MS);
	end(stage);
	end(stage);
	assert_false(try_mark(stage, PERFBOARD_END, "", false));
	write_rows(stage);
	assert_int_equal(row_of(stage, "outer")->wall_ns, MS);
	assert_int_equal(row_of(stage, "outer")->wait_source, SOURCE_MEASURED);
}

static void only_the_window_counts(void **state)
{
	struct stage *stage = *state;

	stage->from_ns = stage->now.time_ns + 50 * MS;
	begin(stage, "early");
	run(stage, 10 * MS);
	end(stage);
	begin(stage, "open");
	run(stage, 35 * MS);
	look(stage, REASON_CPU, 35 * MS);
	run(stage, 20 * MS);
	look(stage, REASON_CPU, 20 * MS);
	run(stage, 5 * MS);
	write_rows(stage);
	assert_null(row_of(stage, "early"));
	assert_int_equal(row_of(stage, "open")->wall_ns, 20 * MS);
	assert_int_equal(row_of(stage, "open")->running_ns, 20 * MS);
	assert_int_equal(row_of(stage, "open")->cut_calls, 1);
	assert_int_equal(row_of(stage, "open")->time_source, SOURCE_ESTIMATED);
}

/* The counters saw a quarter of the region, and had the PMU for half of that. */
static void counts_and_stalls_are_scaled_up(void **state)
{
	struct stage *stage = *state;
	struct counted_event events[] = {{"instructions", .lanes = 1}, {"stalled"}};
	const struct count_plan plan = {.events = {events, 1},
					.slots = {&(struct count_slot){0, 1}, 1}};

	stage->events = (struct region_events){&plan, .stalls.events = {events, 2}};
	begin(stage, "a");
	run(stage, 40 * MS);
	end(stage);
	VECTOR_PUSH(&stage->readings, (struct reading){true, 1000, 10 * MS, 5 * MS});
	VECTOR_PUSH(&stage->readings, (struct reading){true, 800, 10 * MS, 5 * MS});
	VECTOR_PUSH(&stage->readings, (struct reading){true, 600, 10 * MS, 5 * MS});
	stage->accounts.figures.items->readings_end = 3;
	stage->accounts.figures.items->covered_ns = 10 * MS;
	write_rows(stage);
	assert_int_equal(row_of(stage, "a")->memory_stall_ns, 30 * MS);
	assert_int_equal(row_of(stage, "a")->stall_source, SOURCE_ESTIMATED);
	assert_int_equal(stage->profile->event_counts.items->value, 8000);
	assert_int_equal(stage->profile->event_counts.items->source, SOURCE_ESTIMATED);
	assert_float_equal(stage->profile->event_counts.items->coverage, 0.125, 1e-6);
}

/* Whatever a log holds, each region's parts are a split of its wall time. */
static void any_log_adds_up(void **state)
{
	struct stage *stage = *state;
	static uint64_t log[PERFBOARD_LOG_WORDS];
	uint64_t seed = 7;
	struct marker marker;

	for (uint32_t round = 0, position = UINT32_MAX - 100; round < 20000; round++) {
		for (uint32_t i = 0; i < 8; i++)
			log[(position + i) % PERFBOARD_LOG_WORDS] = random_below(&seed, UINT64_MAX);
		log[position % PERFBOARD_LOG_WORDS] =
			random_below(&seed, 8) | random_below(&seed, 3) << 8;
		stage->now.time_ns += (int64_t)random_below(&seed, MS);
		if (!marker_log_read(log, &position, position + (uint32_t)random_below(&seed, 20),
				     &marker))
			continue;
		marker.stamp.time_ns = stage->now.time_ns;
		if (marked_thread_reach(&stage->thread, &marker, 0))
			marked_thread_pass(&stage->thread, &marker, 0, false);
		stage->queued_ns += (int64_t)random_below(&seed, MS);
		if (round % 7 == 0)
			look(stage, (enum wait_reason)random_below(&seed, REASON_COUNT), MS);
	}
	write_rows(stage);
	assert_true(stage->profile->regions.count > 100);
	VECTOR_EACH(row, &stage->profile->regions) {
		int64_t left_ns = row->wall_ns - row->running_ns;

		assert_true(row->running_ns >= 0 && row->wall_ns <= stage->now.time_ns - NS_PER_S);
		for (int reason = 0; reason < REASON_COUNT; reason++) {
			assert_true(row->waiting_ns[reason] >= 0);
			left_ns -= row->waiting_ns[reason];
		}
		assert_int_equal(left_ns, 0);
	}
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(recursion_through_another_region_counts_once),
		STAGED(a_delay_goes_to_the_region_that_had_it),
		STAGED(a_wait_that_no_look_saw_has_no_reason),
		STAGED(a_pause_is_in_no_region),
		STAGED(only_the_window_counts),
		STAGED(counts_and_stalls_are_scaled_up),
		STAGED(any_log_adds_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
