/* Which waits are left out as idle, in programs of the usual shapes. Each run lasts a second. */
#include "tests/unit/wait_sketch.h"

static void add_waiter(struct profile *profile, const char *name, const char *stack,
		       const char *labels, int64_t length_ms)
{
	wait_sketch_thread(profile, name);
	wait_sketch_wait(profile, stack, labels, 0, length_ms);
}

/* Ten waits, each followed by a millisecond of running. */
static void add_ticker(struct profile *profile, const char *name, const char *stack,
		       const char *labels)
{
	wait_sketch_thread(profile, name);
	for (int64_t i = 0; i < 10; i++)
		wait_sketch_wait(profile, stack, labels, 100 * i, 99);
}

static void add_pool(struct profile *profile, const char *stack, const char *labels)
{
	for (int i = 0; i < 8; i++)
		add_waiter(profile, "pool", stack, labels, 1000);
}

static void assert_kept(const struct profile *profile, int64_t kept_ms, int64_t idle_ms)
{
	AUTO_JSON json_t *waits = waits_of(profile, (struct selection){0});
	AUTO_JSON json_t *all = waits_of(profile, (struct selection){.idle = "true"});

	assert_int_equal(json_get_integer(waits, "total") / MS, kept_ms);
	assert_int_equal(json_integer_value(json_at(waits, "idle.total")) / MS, idle_ms);
	assert_int_equal(json_get_integer(all, "total") / MS, kept_ms + idle_ms);
}

static void pools_do_not_drown_a_little_work(void **state UNUSED)
{
	static const char *const labels[] = {"condition futex", "network epoll_wait",
					     "network accept4"};

	for (size_t i = 0; i < ARRAY_LENGTH(labels); i++) {
		AUTO(profile) struct profile *profile = wait_sketch_create(1000);

		add_pool(profile, "worker > take", labels[i]);
		add_waiter(profile, "main", "main > join", "child futex", 1000);
		wait_sketch_thread(profile, "writer");
		wait_sketch_wait(profile, "writer > flush", "disk fsync", 0, 50);
		wait_sketch_wait(profile, "writer > next", "condition futex", 50, 950);
		assert_kept(profile, 50, 9950);
	}
}

static void each_kind_of_real_wait_shows(void **state UNUSED)
{
	static const char *const labels[] = {"sleep clock_nanosleep", "pipe read",
					     "network recvfrom",      "network poll",
					     "lock futex m",	      "disk fsync"};
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	add_waiter(profile, "main", "main > join", "child futex", 1000);
	for (size_t i = 0; i < ARRAY_LENGTH(labels); i++)
		add_waiter(profile, "waiter", labels[i], labels[i], 1000);
	assert_kept(profile, 6000, 1000);
}

static void a_wait_that_holds_up_the_program_counts(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	add_pool(profile, "worker > take", "condition futex");
	add_waiter(profile, "main", "main > join", "child futex", 1000);
	add_waiter(profile, "logger", "logger > next", "condition futex", 1000);
	add_ticker(profile, "client", "client > reply", "network epoll_wait");
	assert_kept(profile, 990, 10000);
}

static void a_wait_that_was_cut_in_pieces_is_one(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	wait_sketch_thread(profile, "logger");
	for (int64_t i = 0; i < 10; i++) {
		wait_sketch_wait(profile, "logger > next", "condition futex", 100 * i, 100);
		VECTOR_LAST(&profile->samples).waits = i == 0;
		VECTOR_LAST(&profile->samples).time_ns += i % 2 * 700;
	}
	add_ticker(profile, "client", "client > reply", "network epoll_wait");
	assert_kept(profile, 990, 1000);
}

static void a_join_behind_a_timer_is_idle(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	add_waiter(profile, "main", "main > join", "child futex", 992);
	add_waiter(profile, "timer", "timer > pause", "condition futex", 990);
	VECTOR_LAST(&profile->thread_times).to_ns = (int64_t)991 * MS;
	assert_kept(profile, 990, 992);
}

static void being_killed_is_no_reply(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	profile->executions.items[0].ending = ENDING_DURATION;
	add_waiter(profile, "logger", "logger > next", "condition futex", 990);
	add_waiter(profile, "main", "main > accept", "network accept", 995);
	assert_kept(profile, 1985, 0);
}

static void runtimes_own_threads_are_idle(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	add_ticker(profile, "VM Periodic Tas", "WatcherThread::run", "condition futex");
	add_ticker(profile, "app", "runtime.sysmon > runtime.usleep", "sleep nanosleep");
	add_pool(profile, "runtime.stopm > runtime.futex", "lock futex");
	add_waiter(profile, "G1 Service", "flush", "disk fsync", 20);
	add_waiter(profile, "main", "JVM_Sleep > pthread_cond_timedwait", "condition futex", 900);
	assert_kept(profile, 920, 9980);
}

static void a_build_waits_for_its_compilers(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	add_waiter(profile, "make", "jobs", "pipe pselect6", 1000);
	add_waiter(profile, "sh", "wait", "child wait4", 1000);
	add_waiter(profile, "cc1", "compile", "cpu", 100);
	assert_kept(profile, 100, 2000);
}

static void the_answer_is_never_empty(void **state UNUSED)
{
	AUTO(profile) struct profile *profile = wait_sketch_create(1000);

	add_waiter(profile, "VM Thread", "loop", "condition futex", 1000);
	assert_kept(profile, 1000, 0);
	add_pool(profile, "worker > accept", "network accept4");
	assert_kept(profile, 8000, 1000);
	add_waiter(profile, "stuck", "transfer", "lock futex a", 1000);
	assert_kept(profile, 1000, 9000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pools_do_not_drown_a_little_work),
		cmocka_unit_test(each_kind_of_real_wait_shows),
		cmocka_unit_test(a_wait_that_holds_up_the_program_counts),
		cmocka_unit_test(a_wait_that_was_cut_in_pieces_is_one),
		cmocka_unit_test(a_join_behind_a_timer_is_idle),
		cmocka_unit_test(being_killed_is_no_reply),
		cmocka_unit_test(runtimes_own_threads_are_idle),
		cmocka_unit_test(a_build_waits_for_its_compilers),
		cmocka_unit_test(the_answer_is_never_empty),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
