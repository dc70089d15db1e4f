/* The parts of the target's meter that do no I/O: parsing, the tally of times, and the pace. */
#include "agent/analyses/triage/appraisal.h"
#include "agent/analyses/triage/pace.h"
#include "core/base/clock.h"
#include "tests/unit/unit.h"

#define LOOK_NS (10 * NS_PER_MS)

static const struct blockage on_disk = {{REASON_DISK}};
static const struct blockage asleep = {{REASON_SLEEP}};
static const struct blockage in_pool = {{REASON_CONDITION, true}};
static const struct blockage in_timed_wait = {{REASON_CONDITION, true}, true};
static const struct blockage in_accept = {{REASON_NETWORK, true}};

static void a_name_cannot_pass_for_figures(void **state UNUSED)
{
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	struct process_stat stat;
	struct usage usage = {0};

	assert_true(
		process_stat_parse("42 (a) R 9\n(b) S 7 1 1 0 -1 0 100 200 3 4 10 20 30 40 20 0 "
				   "5 0 777 0 2 18446744073709551615 0 0 0 0 0 0 0 65536 0",
				   &stat));
	assert_int_equal(stat.parent, 7);
	assert_true(stat.ignores_children);
	usage_set_from_stat(&usage, &stat, 30 * tick_ns);
	assert_int_equal(usage.of[USAGE_CPU], 100 * tick_ns);
	assert_int_equal(usage_user_ns(&usage), 40 * tick_ns);
	assert_int_equal(usage.of[USAGE_MINOR_FAULTS], 300);
	assert_int_equal(usage.of[USAGE_MAJOR_FAULTS], 7);
	assert_false(process_stat_parse("42 (cut", &stat));
}

static void io_is_taken_whole_or_not_at_all(void **state UNUSED)
{
	struct usage usage = {0};

	assert_false(usage_set_from_io(&usage, NULL));
	assert_false(usage_set_from_io(&usage, "rchar: 1\nwchar: 2\n"));
	assert_int_equal(usage.of[USAGE_READ_CALL_BYTES], 0);
	assert_true(usage_set_from_io(&usage,
				      "rchar: 1\nwchar: 2\nsyscr: 3\nsyscw: 4\nread_bytes: 5\n"
				      "cancelled_write_bytes: 7\nwrite_bytes: 6\n"));
	assert_memory_equal(&usage.of[USAGE_FIRST_IO], ((int64_t[]){5, 6, 3, 4, 1, 2}),
			    6 * sizeof(int64_t));
}

static struct interval_times stall_of(const struct blockage *causes, size_t count)
{
	struct time_tally tally = {0};

	for (size_t i = 0; i < count; i++)
		time_tally_count_blocked(&tally, &(struct thread_account){LOOK_NS}, causes[i]);
	time_tally_end_look(&tally, LOOK_NS);
	return time_tally_take_interval(&tally, (struct interval_books){LOOK_NS, 0, true});
}

static void a_stall_goes_to_the_most_telling_wait(void **state UNUSED)
{
	const struct blockage causes[] = {in_pool, in_pool, in_accept, asleep, on_disk, in_pool};
	struct interval_times times = stall_of(causes, ARRAY_LENGTH(causes));

	assert_int_equal(times.stalled_ns[REASON_DISK], LOOK_NS);
	assert_int_equal(times.blocked_ns[REASON_SLEEP], LOOK_NS);
	assert_int_equal(times.idle_ns[REASON_CONDITION], 3 * LOOK_NS);
	assert_int_equal(stall_of(causes, 4).stalled_ns[REASON_SLEEP], LOOK_NS);
	assert_int_equal(stall_of(causes, 3).stalled_ns[REASON_NETWORK], LOOK_NS);
	assert_int_equal(stall_of(causes, 2).stalled_ns[REASON_CONDITION], LOOK_NS);
	times = stall_of((struct blockage[]){in_pool, in_timed_wait}, 2);
	assert_int_equal(times.stalled_ns[REASON_SLEEP], LOOK_NS);
}

/* Two threads work together for 30% of the time, though the looks met that in one of two. */
static void the_books_correct_what_looks_happened_to_meet(void **state UNUSED)
{
	struct time_tally tally = {0};

	for (int thread = 0; thread < 2; thread++)
		time_tally_count_ready(&tally);
	time_tally_end_look(&tally, LOOK_NS);
	for (int thread = 0; thread < 2; thread++)
		time_tally_count_blocked(&tally, &(struct thread_account){14 * NS_PER_MS}, on_disk);
	time_tally_end_look(&tally, LOOK_NS);

	const struct interval_books books = {2 * LOOK_NS, 12 * NS_PER_MS, true};

	assert_int_equal(time_tally_take_interval(&tally, books).stalled_ns[REASON_DISK],
			 14 * NS_PER_MS);
}

static void stolen_time_is_not_blocked_time(void **state UNUSED)
{
	struct time_tally tally = {0};
	struct thread_account account = {LOOK_NS, .has_cause = true, .blockage = on_disk};

	time_tally_close_account(&tally, &account, true);

	struct interval_times times = time_tally_take_interval(
		&tally, (struct interval_books){2 * LOOK_NS, LOOK_NS, true});

	assert_memory_equal(&times, &(struct interval_times){0}, sizeof(times));
}

/* For a process that used 100 ms of CPU time, and ended before its books were read. */
static int64_t sampled_queue_ms(int looks, int64_t apart_ms)
{
	struct target_watch watch = {.total.of[USAGE_CPU] = 100 * NS_PER_MS};
	struct evidence evidence = {.watch = &watch, .has_schedstat = true};
	struct qualified amounts[AMOUNT_COUNT];

	for (int i = 0; i < looks; i++) {
		time_tally_count_ready(&evidence.tally);
		time_tally_end_look(&evidence.tally, apart_ms * NS_PER_MS);
	}
	appraise_amounts(&evidence, amounts);
	return amounts[AMOUNT_QUEUED].value / NS_PER_MS;
}

static void one_late_look_is_no_wait_for_a_cpu(void **state UNUSED)
{
	assert_int_equal(sampled_queue_ms(2, 90), 0);
	assert_int_equal(sampled_queue_ms(90, 2), 78);
}

static void a_kernel_without_the_files_gives_no_silent_zero(void **state UNUSED)
{
	const struct target_watch watch = {.total.of[USAGE_CPU] = NS_PER_S};
	const struct evidence evidence = {
		.watch = &watch, .tally.sampled_ready_ns = 3 * NS_PER_S, .levels.io_closed = 1};
	struct qualified amounts[AMOUNT_COUNT];

	appraise_amounts(&evidence, amounts);
	assert_int_equal(amounts[AMOUNT_QUEUED].value, 2 * NS_PER_S);
	assert_int_equal(amounts[AMOUNT_QUEUED].source, SOURCE_ESTIMATED);
	assert_int_equal(amounts[USAGE_READ_BYTES].source, SOURCE_UNAVAILABLE);
	assert_int_equal(amounts[USAGE_USER].source, SOURCE_MEASURED);
}

/* The share of the time that looks of that cost take, over ten minutes of a restless target. */
static double cost_share(int64_t cost_ns, size_t phases_met[10])
{
	struct look_outcome outcome = {
		.cost_ns = cost_ns, .found_change = true, .found_ready = true, .busy_cpus = 1};
	struct pace pace;
	int64_t spent_ns = 0;

	pace_restart(&pace, 0);
	pace.random[0] = pace.random[1] = pace.random[2] = 1;
	for (; outcome.time_ns < 600 * NS_PER_S; spent_ns += cost_ns) {
		outcome.time_ns = pace_next_look_ns(&pace, &outcome);
		phases_met[outcome.time_ns % LOOK_NS / NS_PER_MS]++;
	}
	return (double)spent_ns / (double)outcome.time_ns;
}

static void looks_keep_their_budget_and_meet_every_phase(void **state UNUSED)
{
	size_t phases_met[10] = {0};

	assert_true(cost_share(100 * NS_PER_US, phases_met) < 0.003);
	assert_true(cost_share(50 * NS_PER_MS, phases_met) < 0.015);
	for (size_t i = 0; i < ARRAY_LENGTH(phases_met); i++)
		assert_in_range(phases_met[i], 700, 1300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_cannot_pass_for_figures),
		cmocka_unit_test(io_is_taken_whole_or_not_at_all),
		cmocka_unit_test(a_stall_goes_to_the_most_telling_wait),
		cmocka_unit_test(the_books_correct_what_looks_happened_to_meet),
		cmocka_unit_test(stolen_time_is_not_blocked_time),
		cmocka_unit_test(one_late_look_is_no_wait_for_a_cpu),
		cmocka_unit_test(a_kernel_without_the_files_gives_no_silent_zero),
		cmocka_unit_test(looks_keep_their_budget_and_meet_every_phase),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
