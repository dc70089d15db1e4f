/* What guards logins, and cannot be reached from outside without waiting or racing. */
#include "core/base/clock.h"
#include "core/base/lock.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"
#include "web/gate.h"

static void a_session_ends_when_it_expires(void **state)
{
	AUTO(data_fixture) struct data_fixture data = data_fixture_create();
	int64_t hour_ms = 3600LL * 1000;
	int64_t found = 0;

	(void)state;
	assert_succeeds(catalog_add_credential(data.catalog, CREDENTIAL_SESSION, "new",
					       data.admin.id, clock_unix_ms() + hour_ms));
	assert_succeeds(catalog_add_credential(data.catalog, CREDENTIAL_SESSION, "old",
					       data.admin.id, clock_unix_ms() - hour_ms));
	assert_succeeds(catalog_find_credential(data.catalog, CREDENTIAL_SESSION, "new", &found));
	assert_int_equal(found, data.admin.id);
	assert_succeeds(catalog_find_credential(data.catalog, CREDENTIAL_SESSION, "old", &found));
	assert_int_equal(found, 0);
}

/* Returns the gate if it got through. */
static void *pass_through(void *gate)
{
	if (!gate_enter(gate))
		return NULL;
	gate_leave(gate);
	return gate;
}

static bool is_waiting_room_full(struct gate *gate)
{
	LOCK_SCOPE(&gate->lock);

	return gate->waiting_room == 0;
}

static void the_gate_holds_some_back_and_turns_the_rest_away(void **state)
{
	struct gate gate;
	pthread_t waiter;
	void *outcome = NULL;

	(void)state;
	gate_init(&gate, 1, 1);
	assert_true(gate_enter(&gate));
	assert_int_equal(pthread_create(&waiter, NULL, pass_through, &gate), 0);
	while (!is_waiting_room_full(&gate))
		sched_yield();
	assert_false(gate_enter(&gate));

	gate_leave(&gate);
	pthread_join(waiter, &outcome);
	assert_non_null(outcome);
	assert_non_null(pass_through(&gate));
	gate_deinit(&gate);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_session_ends_when_it_expires),
		cmocka_unit_test(the_gate_holds_some_back_and_turns_the_rest_away),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
