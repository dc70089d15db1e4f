#include "agent/unwind/frame_size.h"
#include "agent/waiting/clue.h"
#include "agent/waiting/wait_history.h"
#include "core/base/clock.h"
#include "tests/unit/unit.h"

enum {
	KIND_COUNT = 5,
	UNSEEN = KIND_COUNT
};

/* A thread whose waits are known, and what is made of them. */
struct trial {
	struct wait_history history;
	struct ledger_spans out;
	struct attribution_totals totals;
	int64_t now_ns;
	int64_t next_look_ns;
	int64_t true_ns[KIND_COUNT];
	uint64_t seed;
};

static void trial_deinit(struct trial *trial)
{
	wait_history_deinit(&trial->history);
	vector_deinit(&trial->out);
}
DEFINE_AUTO_DEINIT(trial)

static void settle(struct trial *trial, int64_t until_ns)
{
	wait_history_settle(&trial->history,
			    (struct settling){until_ns, true, &trial->out, &trial->totals});
}

static void add_span(struct trial *trial, int64_t length_ns, enum thread_state state, bool goes_on)
{
	VECTOR_PUSH(&trial->history.spans,
		    (struct ledger_span){trial->now_ns, length_ns, 0, state, UNSEEN_SITE, goes_on});
	trial->now_ns += length_ns;
}

static void add_glimpse(struct trial *trial, int64_t time_ns, uint32_t kind)
{
	VECTOR_PUSH(&trial->history.glimpses, (struct glimpse){time_ns, time_ns + 1, {kind, kind}});
}

/* Its length varies by a fifth, and looks come about a millisecond apart. */
static void wait_as(struct trial *trial, uint32_t kind, int64_t length_ns)
{
	length_ns += (int64_t)random_below(&trial->seed, (uint64_t)length_ns / 5);
	trial->now_ns += 20 * NS_PER_US;
	while (trial->next_look_ns < trial->now_ns + length_ns) {
		if (trial->next_look_ns >= trial->now_ns)
			add_glimpse(trial, trial->next_look_ns, kind);
		trial->next_look_ns +=
			NS_PER_MS / 2 + (int64_t)random_below(&trial->seed, NS_PER_MS);
	}
	add_span(trial, length_ns, THREAD_BLOCKED, false);
	trial->true_ns[kind] += length_ns;
	if (random_below(&trial->seed, 50) == 0)
		settle(trial, trial->now_ns - 300 * NS_PER_MS);
}

static void assert_shares_are_right(struct trial *trial)
{
	int64_t found_ns[KIND_COUNT + 1] = {0};

	settle(trial, INT64_MAX);
	VECTOR_EACH(span, &trial->out)
		found_ns[span->site.stack == NO_INDEX ? UNSEEN : span->site.stack] +=
			span->length_ns;
	for (int kind = 0; kind < KIND_COUNT; kind++)
		assert_in_range(found_ns[kind], trial->true_ns[kind] * 95 / 100,
				trial->true_ns[kind] * 105 / 100);
	assert_true(trial->totals.estimated_ns > trial->totals.seen_ns / 4);
	assert_int_equal(trial->totals.unseen_ns, found_ns[UNSEEN]);
}

static const int64_t lengths_us[KIND_COUNT] = {1000, 300, 300, 500, 100};

static void the_steps_of_a_loop_get_their_shares(void **state UNUSED)
{
	for (uint64_t seed = 1; seed <= 10; seed++) {
		AUTO(trial) struct trial trial = {.seed = seed};

		for (uint32_t i = 0; i < 400 * KIND_COUNT; i++)
			wait_as(&trial, i % KIND_COUNT, lengths_us[i % KIND_COUNT] * NS_PER_US);
		assert_shares_are_right(&trial);
	}
}

static void phases_get_their_shares(void **state UNUSED)
{
	for (uint64_t seed = 1; seed <= 10; seed++) {
		AUTO(trial) struct trial trial = {.seed = seed};

		for (uint32_t i = 0; i < 400 * KIND_COUNT; i++)
			wait_as(&trial, i / 400, lengths_us[i / 400] * NS_PER_US);
		assert_shares_are_right(&trial);
	}
}

static void a_wait_like_none_that_was_seen_stays_unknown(void **state UNUSED)
{
	AUTO(trial) struct trial trial = {0};

	add_glimpse(&trial, 10, 3);
	add_span(&trial, NS_PER_MS, THREAD_BLOCKED, false);
	add_span(&trial, 10 * NS_PER_US, THREAD_BLOCKED, false);
	add_span(&trial, NS_PER_MS, THREAD_BLOCKED, false);
	settle(&trial, INT64_MAX);
	assert_int_equal(trial.out.items[0].site.clue, 3);
	assert_int_equal(trial.out.items[1].site.stack, NO_INDEX);
	assert_int_equal(trial.out.items[2].site.clue, 3 | CLUE_ESTIMATED);
}

static void one_glimpse_serves_all_parts_of_a_wait(void **state UNUSED)
{
	AUTO(trial) struct trial trial = {0};

	add_span(&trial, NS_PER_MS, THREAD_BLOCKED, false);
	add_glimpse(&trial, trial.now_ns + 10, 3);
	add_span(&trial, NS_PER_MS, THREAD_BLOCKED, true);
	settle(&trial, trial.now_ns);
	add_span(&trial, NS_PER_S, THREAD_BLOCKED, true);
	add_span(&trial, NS_PER_US, THREAD_RUNNABLE, false);
	trial.now_ns += NS_PER_MS;
	add_span(&trial, NS_PER_MS, THREAD_RUNNABLE, false);
	settle(&trial, INT64_MAX);
	for (size_t i = 0; i < 4; i++)
		assert_int_equal(trial.out.items[i].site.clue, 3);
	assert_int_equal(trial.out.items[4].site.stack, NO_INDEX);
}

/* At the end of the code, which follows push %rbp; mov %rsp, %rbp. -1 if it is not known. */
static int64_t frame_size_after(const char *bytes, size_t size)
{
	const struct code_view code = {(const uint8_t *)bytes, size, 0x1000};
	uint32_t found = 0;

	return frame_size_at(&architecture_x86_64, &code, code.address + size, &found)
		       ? (int64_t)found
		       : -1;
}

#define FRAME_SIZE(body) frame_size_after("\x55\x48\x89\xe5" body, sizeof(body) + 3)

static void frames_are_sized_only_where_the_code_is_clear(void **state UNUSED)
{
	/* push %rbx; sub $0x28, %rsp; call *%rax */
	assert_int_equal(FRAME_SIZE("\x53\x48\x83\xec\x28\xff\xd0"), 0x30);
	/* sub $0x10, %rsp; je +2; leave; ret; call *%rax */
	assert_int_equal(FRAME_SIZE("\x48\x83\xec\x10\x74\x02\xc9\xc3\xff\xd0"), 0x10);
	/* sub $0x10, %rsp; jmp *%rax; call *%rax */
	assert_int_equal(FRAME_SIZE("\x48\x83\xec\x10\xff\xe0\xff\xd0"), 0x10);
	/* sub %rax, %rsp; call *%rax */
	assert_int_equal(FRAME_SIZE("\x48\x29\xc4\xff\xd0"), -1);
	/* je +1; push %rbx; call *%rax */
	assert_int_equal(FRAME_SIZE("\x74\x01\x53\xff\xd0"), -1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_steps_of_a_loop_get_their_shares),
		cmocka_unit_test(phases_get_their_shares),
		cmocka_unit_test(a_wait_like_none_that_was_seen_stays_unknown),
		cmocka_unit_test(one_glimpse_serves_all_parts_of_a_wait),
		cmocka_unit_test(frames_are_sized_only_where_the_code_is_clear),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
