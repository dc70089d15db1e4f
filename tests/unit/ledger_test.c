/* The ledger against a made-up scheduler, which knows each thread's state at every nanosecond. */
#include "agent/analyses/wait/ledger.h"
#include "agent/analyses/wait/wait_merger.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "tests/unit/unit.h"

enum {
	THREADS = 5,
	LENGTH_NS = 3000,
	PERIOD_NS = 7,
	SEEDS = 300,
	FIRST_TID = 100,
};

struct moment {
	enum thread_state state;
	uint32_t stack;
};

struct world {
	uint64_t seed;
	bool loses_records;
	bool starts_unsure;
	struct ledger ledger;
	int64_t gap_end_ns;
	struct moment now[THREADS];
	struct moment truth[THREADS][LENGTH_NS];
	int64_t claimed_ns[THREADS];
	int64_t waits_begun[THREADS];
};

static struct ledger_thread *thread_of(struct world *world, uint32_t row)
{
	return ledger_find(&world->ledger, FIRST_TID + row);
}

static bool happens(struct world *world, uint64_t one_in)
{
	return random_below(&world->seed, one_in) == 0;
}

/* In a gap, some records still arrive: those of the other CPUs. */
static bool is_told(struct world *world, int64_t time_ns)
{
	return time_ns >= world->gap_end_ns || happens(world, 2);
}

static void leave_cpu(struct world *world, uint32_t row, int64_t time_ns)
{
	bool is_preempted = happens(world, 3);
	struct wait_site site = {(uint32_t)random_below(&world->seed, 1000), 0};

	world->now[row] =
		(struct moment){is_preempted ? THREAD_RUNNABLE : THREAD_BLOCKED, site.stack};
	if (!happens(world, 5))
		ledger_note_site(&world->ledger, thread_of(world, row), site, time_ns);
	if (is_told(world, time_ns))
		ledger_switch_out(&world->ledger, thread_of(world, row), is_preempted, time_ns);
}

static void change_state(struct world *world, uint32_t row, int64_t time_ns)
{
	struct moment *now = &world->now[row];

	if (now->state == THREAD_RUNNING) {
		leave_cpu(world, row, time_ns);
	} else if (now->state == THREAD_BLOCKED) {
		now->state = THREAD_RUNNABLE;
		if (world->ledger.sees_wakeups && is_told(world, time_ns))
			ledger_wake(&world->ledger, thread_of(world, row), time_ns);
	} else {
		now->state = THREAD_RUNNING;
		if (is_told(world, time_ns))
			ledger_switch_in(&world->ledger, thread_of(world, row), time_ns);
	}
	world->waits_begun[row] += now->state != THREAD_RUNNING;
}

static void advance_thread(struct world *world, uint32_t row, int64_t time_ns)
{
	struct ledger *ledger = &world->ledger;

	if (happens(world, 5 + 30 * row))
		change_state(world, row, time_ns);
	else if (world->now[row].state == THREAD_RUNNING && happens(world, PERIOD_NS + row))
		world->claimed_ns[row] +=
			ledger_claim_cpu(ledger, thread_of(world, row), PERIOD_NS, time_ns);
	else if (ledger->holds_waits && happens(world, 100))
		ledger_settle(ledger, thread_of(world, row),
			      (int64_t)random_below(&world->seed, 60) - 10);
}

static void live(struct world *world)
{
	struct ledger *ledger = &world->ledger;

	ledger->cpu_period_ns = PERIOD_NS;
	for (uint32_t row = 0; row < THREADS; row++) {
		enum thread_state state = THREAD_RUNNING + random_below(&world->seed, 3);

		world->now[row].state = world->starts_unsure ? state : THREAD_RUNNING;
		world->truth[row][0] = world->now[row];
		ledger_enter(ledger, (struct thread_identity){1, FIRST_TID + row, row},
			     world->starts_unsure ? THREAD_UNSURE : THREAD_RUNNING, 0);
	}
	for (int64_t time_ns = 1; time_ns < LENGTH_NS; time_ns++) {
		if (world->loses_records && happens(world, 400)) {
			int64_t end_ns = time_ns + (int64_t)random_below(&world->seed, 200);

			world->gap_end_ns = end_ns > world->gap_end_ns ? end_ns : world->gap_end_ns;
			ledger_note_gap(ledger, time_ns, end_ns);
		}
		if (happens(world, 300))
			ledger_cut(ledger, time_ns - (int64_t)random_below(&world->seed, 50));
		for (uint32_t row = 0; row < THREADS; row++) {
			advance_thread(world, row, time_ns);
			world->truth[row][time_ns] = world->now[row];
		}
	}
	ledger_close(ledger, LENGTH_NS);
}

/* The rows of a thread's times follow each other without a hole. Returns their sum. */
static struct thread_time times_of(const struct world *world, uint32_t row)
{
	struct thread_time sum = {0};

	VECTOR_EACH(times, &world->ledger.times) {
		if (times->thread != row)
			continue;
		assert_int_equal(times->from_ns, sum.to_ns);
		assert_true(times->blocked_ns >= 0);
		assert_true(times->running_ns + times->runnable_ns + times->blocked_ns <=
			    times->to_ns - times->from_ns);
		sum.to_ns = times->to_ns;
		sum.running_ns += times->running_ns;
		sum.runnable_ns += times->runnable_ns;
		sum.blocked_ns += times->blocked_ns;
	}
	assert_int_equal(sum.to_ns, LENGTH_NS);
	return sum;
}

static void check_wait(const struct world *world, const struct ledger_span *span)
{
	for (int64_t at = span->start_ns; at < span->start_ns + span->length_ns; at++) {
		struct moment truth = world->truth[span->row][at];

		assert_int_not_equal(truth.state, THREAD_RUNNING);
		if (world->ledger.sees_wakeups)
			assert_int_equal(span->state, truth.state);
		if (span->site.stack != NO_INDEX)
			assert_int_equal(span->site.stack, truth.stack);
	}
}

/* Its spans are true, in order, and add up to its times. Returns how much of its life is known. */
static int64_t check_thread(const struct world *world, uint32_t row)
{
	struct thread_time times = times_of(world, row);
	int64_t sums[THREAD_BLOCKED + 1] = {0};
	int64_t end_ns = 0;
	int64_t waits = 0;

	VECTOR_EACH(span, &world->ledger.spans) {
		if (span->row != row)
			continue;
		assert_true(span->length_ns > 0);
		sums[span->state] += span->length_ns;
		if (span->state == THREAD_RUNNING)
			continue;
		assert_true(span->start_ns >= end_ns);
		end_ns = span->start_ns + span->length_ns;
		waits += !span->is_continued;
		check_wait(world, span);
	}
	assert_int_equal(sums[THREAD_BLOCKED], times.blocked_ns);
	assert_int_equal(sums[THREAD_RUNNABLE], times.runnable_ns);
	if (!world->loses_records)
		assert_int_equal(sums[THREAD_RUNNING] + world->claimed_ns[row], times.running_ns);
	if (!world->loses_records && !world->starts_unsure && world->ledger.sees_wakeups)
		assert_int_equal(waits, world->waits_begun[row]);
	return times.running_ns + times.runnable_ns + times.blocked_ns;
}

/* Returns the share of all time that stayed unknown. */
static double try_worlds(const struct world *model)
{
	int64_t unknown_ns = 0;

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		AUTO_FREE struct world *world = memory_copy(model, sizeof(*model));
		int64_t known_ns = 0;

		world->seed = seed;
		live(world);
		for (uint32_t row = 0; row < THREADS; row++)
			known_ns += check_thread(world, row);
		assert_int_equal(world->ledger.totals.known_ns, known_ns);
		assert_int_equal(world->ledger.totals.unknown_ns, THREADS * LENGTH_NS - known_ns);
		assert_int_equal(world->ledger.totals.mismatches, 0);
		unknown_ns += world->ledger.totals.unknown_ns;
		ledger_deinit(&world->ledger);
	}
	return (double)unknown_ns / (SEEDS * THREADS * LENGTH_NS);
}

static void books_every_nanosecond(UNUSED void **state)
{
	assert_true(try_worlds(&(struct world){.ledger.sees_wakeups = true}) == 0);
	assert_true(try_worlds(&(struct world){.ledger.holds_waits = true}) == 0);
}

static void learns_a_state_from_the_first_event(UNUSED void **state)
{
	assert_true(try_worlds(&(struct world){.starts_unsure = true,
					       .ledger.sees_wakeups = true}) < 0.01);
}

static void makes_no_wrong_wait_of_a_loss(UNUSED void **state)
{
	double share =
		try_worlds(&(struct world){.loses_records = true, .ledger.sees_wakeups = true});

	/* The gaps are about a fifth of the time. */
	assert_true(share > 0.15 && share < 0.35);
	try_worlds(&(struct world){.loses_records = true, .ledger.holds_waits = true});
}

static struct ledger_thread *enter_one(struct ledger *ledger, enum thread_state state)
{
	ledger->cpu_period_ns = NS_PER_MS;
	return ledger_enter(ledger, (struct thread_identity){1, 1, 0}, state, 0);
}

static void leaves_unknown_what_a_missed_event_hides(UNUSED void **state)
{
	AUTO(ledger) struct ledger ledger = {0};
	struct ledger_thread *thread = enter_one(&ledger, THREAD_RUNNING);

	ledger_switch_out(&ledger, thread, false, 10);
	ledger_switch_out(&ledger, thread, false, 50);
	ledger_switch_in(&ledger, thread, 70);
	ledger_switch_in(&ledger, thread, 100);
	ledger_close(&ledger, 105);
	assert_int_equal(ledger.totals.mismatches, 2);
	assert_int_equal(ledger.totals.unknown_ns, 40 + 30);
	assert_int_equal(ledger.times.items[0].blocked_ns, 20);
	assert_int_equal(ledger.times.items[0].running_ns, 10 + 5);
}

static void counts_a_wait_once_however_often_it_is_cut(UNUSED void **state)
{
	AUTO(ledger) struct ledger ledger = {.sees_wakeups = true};
	struct ledger_thread *thread = enter_one(&ledger, THREAD_UNSURE);

	thread->presumed = THREAD_BLOCKED;
	ledger_cut(&ledger, 100);
	ledger_wake(&ledger, thread, 150);
	ledger_cut(&ledger, 200);
	ledger_switch_in(&ledger, thread, 230);
	ledger_cut(&ledger, 230);
	assert_int_equal(ledger.spans.count, 4);
	for (size_t i = 0; i < ledger.spans.count; i++)
		assert_int_equal(ledger.spans.items[i].is_continued, i % 2);
	assert_int_equal(ledger.times.items[1].delays + ledger.times.items[2].delays, 1);
	assert_int_equal(ledger.times.items[2].longest_delay_ns, 80);
}

static void shares_a_total_delay_among_wakeups(UNUSED void **state)
{
	static const int64_t lengths_ns[] = {1000, 11, 500};
	static const int64_t delays_ns[] = {100, 10, 100};
	AUTO(ledger) struct ledger ledger = {.holds_waits = true};
	struct ledger_thread *thread = enter_one(&ledger, THREAD_RUNNING);

	for (int64_t i = 0; i < 3; i++) {
		ledger_switch_out(&ledger, thread, false, 2000 * i);
		ledger_switch_in(&ledger, thread, 2000 * i + lengths_ns[i]);
	}
	assert_int_equal(ledger.spans.count, 0);
	ledger_settle(&ledger, thread, 210);
	assert_int_equal(ledger.spans.count, 6);
	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(ledger.spans.items[2 * i + 1].state, THREAD_RUNNABLE);
		assert_int_equal(ledger.spans.items[2 * i + 1].length_ns, delays_ns[i]);
	}
	assert_int_equal(thread->delayed_ns, 210);
}

/* Merges two seconds of waits, checks that each kind keeps its sums, and counts the samples. */
static size_t merge(uint32_t threads, int64_t waits_per_s, int64_t length_ns)
{
	AUTO(wait_merger) struct wait_merger merger = {0};
	AUTO_VECTOR struct sample_list out = {0};
	AUTO_FREE int64_t(*sums)[2][2] = calloc(threads, sizeof(*sums));
	int64_t step_ns = NS_PER_S / waits_per_s;
	uint64_t seed = threads;

	for (int64_t now_ns = NS_PER_S; now_ns < 3 * NS_PER_S; now_ns += step_ns) {
		const struct sample wait = {
			.weight = length_ns + (int64_t)random_below(&seed, 100),
			.time_ns = now_ns - length_ns,
			.thread = (uint32_t)random_below(&seed, threads),
			.labels = (uint32_t)random_below(&seed, 2),
			.waits = 1,
		};

		sums[wait.thread][wait.labels][0] += wait.weight;
		sums[wait.thread][wait.labels][1]++;
		wait_merger_add(&merger, wait, length_ns < NS_PER_MS ? 1 : NO_STRETCH, now_ns);
		if (now_ns % (50 * NS_PER_MS) == 0)
			wait_merger_take(&merger, now_ns, &out);
	}
	wait_merger_take(&merger, INT64_MAX, &out);
	VECTOR_EACH(sample, &out) {
		sums[sample->thread][sample->labels][0] -= sample->weight;
		sums[sample->thread][sample->labels][1] -= sample->waits;
	}
	for (uint32_t i = 0; i < 2 * threads; i++)
		assert_true(sums[i / 2][i % 2][0] == 0 && sums[i / 2][i % 2][1] == 0);
	return out.count;
}

static void merges_only_short_waits_at_a_high_rate(UNUSED void **state)
{
	assert_int_equal(merge(2, 1000, 5000), 2000);
	assert_in_range(merge(2, 200000, 5000), 1, 15000);
	assert_in_range(merge(200, 200000, 5000), 1, 25000);
	assert_int_equal(merge(3000, 20000, 160 * NS_PER_MS), 40000);
}

static int compare_times(const void *left, const void *right)
{
	return COMPARE(((const struct sample *)left)->time_ns,
		       ((const struct sample *)right)->time_ns);
}

/* Each round has two short waits and a long one; a cut falls into the start or end of some. */
static void merges_nothing_across_a_long_wait_or_a_cut(UNUSED void **state)
{
	AUTO(ledger) struct ledger ledger = {0};
	AUTO(wait_merger) struct wait_merger merger = {.window_ns = 1000 * NS_PER_MS};
	AUTO_VECTOR struct sample_list out = {0};
	struct ledger_thread *thread = enter_one(&ledger, THREAD_RUNNING);
	int64_t end_ns = 0;

	for (int64_t round = 0; round < 6; round++) {
		int64_t ns = round * 100 * NS_PER_MS;

		for (int64_t i = 0; i < 3; i++) {
			ledger_switch_out(&ledger, thread, false, ns + 100 * i);
			if (i == 2 && round % 3)
				ledger_cut(&ledger, ns + (round % 3 == 1 ? 1 : 89) * NS_PER_MS);
			ledger_switch_in(&ledger, thread,
					 ns + (i < 2 ? 100 * i + 50 : 90 * NS_PER_MS));
		}
	}
	VECTOR_EACH(span, &ledger.spans) {
		const struct sample wait = {.weight = span->length_ns,
					    .time_ns = span->start_ns,
					    .waits = !span->is_continued};

		if (span->state == THREAD_BLOCKED)
			wait_merger_add(&merger, wait, span->stretch, 0);
	}
	wait_merger_take(&merger, INT64_MAX, &out);
	VECTOR_SORT(&out, compare_times);
	assert_int_equal(out.count, 6 + 6 + 4);
	VECTOR_EACH(sample, &out) {
		assert_true(sample->time_ns >= end_ns);
		assert_int_equal(sample->waits == 2, sample->weight == 100);
		end_ns = sample->time_ns + sample->weight;
	}
}

static void counts_the_wakeups_whose_delay_it_never_learnt(UNUSED void **state)
{
	AUTO(ledger) struct ledger ledger = {.holds_waits = true};
	struct ledger_thread *thread = enter_one(&ledger, THREAD_RUNNING);

	ledger_switch_out(&ledger, thread, false, 10);
	ledger_wake(&ledger, thread, 20);
	ledger_switch_in(&ledger, thread, 25);
	ledger_switch_out(&ledger, thread, false, 30);
	ledger_switch_in(&ledger, thread, 40);
	ledger_close(&ledger, 50);
	assert_int_equal(ledger.totals.unseen_wakeups, 1);
	assert_int_equal(ledger.totals.runnable_ns, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(books_every_nanosecond),
		cmocka_unit_test(learns_a_state_from_the_first_event),
		cmocka_unit_test(makes_no_wrong_wait_of_a_loss),
		cmocka_unit_test(leaves_unknown_what_a_missed_event_hides),
		cmocka_unit_test(counts_a_wait_once_however_often_it_is_cut),
		cmocka_unit_test(shares_a_total_delay_among_wakeups),
		cmocka_unit_test(merges_only_short_waits_at_a_high_rate),
		cmocka_unit_test(merges_nothing_across_a_long_wait_or_a_cut),
		cmocka_unit_test(counts_the_wakeups_whose_delay_it_never_learnt),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
