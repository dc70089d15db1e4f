/* What guards logins, and cannot be reached from outside without waiting or racing. */
#include "core/base/clock.h"
#include "core/base/csv.h"
#include "core/base/lock.h"
#include "store/catalog_audit.h"
#include "store/catalog_private.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"
#include "web/credentials.h"
#include "web/gate.h"
#include "web/secret.h"
#include "web/throttle.h"

static bool is_found_with_expiry(struct data_fixture *data, int64_t expires_at)
{
	AUTO(credential) struct credential made = {.expires_at = expires_at};
	AUTO(credential) struct credential found = {0};
	AUTO_FREE char *secret = NULL;

	assert_succeeds(credential_issue(data->catalog, &data->admin, &made, &secret));
	assert_succeeds(credential_find(data->catalog, secret, &found));
	return found.id != 0;
}

static void a_session_ends_when_it_expires(void **state)
{
	AUTO(data_fixture) struct data_fixture data = data_fixture_create();

	(void)state;
	assert_true(is_found_with_expiry(&data, clock_unix_ms() + MS_PER_DAY));
	assert_false(is_found_with_expiry(&data, clock_unix_ms() - 1));
}

static void what_was_read_before_a_change_cannot_undo_it(void **state)
{
	AUTO(data_fixture) struct data_fixture data = data_fixture_create();
	const struct user_change reset = {.password_hash = "new"};
	const struct user_change stale = {.password_hash = "other",
					  .replaced_hash = data.admin.password_hash};
	AUTO(credential) struct credential session = {0};
	AUTO(user) struct user after = {0};
	char *secret = NULL;

	(void)state;
	assert_succeeds(catalog_change_user(data.catalog, data.admin.id, &reset, &after));

	AUTO(error) struct error *login =
		credential_issue(data.catalog, &data.admin, &session, &secret);
	AUTO(error) struct error *change =
		catalog_change_user(data.catalog, data.admin.id, &stale, &after);

	assert_true(login && login->kind == ERROR_CONFLICT);
	assert_true(change && change->kind == ERROR_CONFLICT);
}

static void tries_come_back_with_time(void **state)
{
	AUTO(throttle) struct throttle *throttle = throttle_create();
	const struct throttle_key keys[] = {{THROTTLE_NAME_AT_ADDRESS, "a"}, {0}};

	(void)state;
	for (int i = 0; i < 5; i++)
		assert_int_equal(throttle_take(throttle, keys, 0), 0);
	/* Knocking meanwhile does not make the wait longer. */
	for (int64_t second = 0; second < 60; second++)
		assert_int_equal(throttle_take(throttle, keys, second * NS_PER_S), 60 - second);
	assert_int_equal(throttle_take(throttle, keys, 60 * NS_PER_S), 0);
	assert_int_equal(throttle_wait_s(throttle, keys, 60 * NS_PER_S), 60);
	throttle_give_back(throttle, keys);
	assert_int_equal(throttle_wait_s(throttle, keys, 60 * NS_PER_S), 0);
}

static void one_address_cannot_drain_a_name(void **state)
{
	AUTO(throttle) struct throttle *throttle = throttle_create();
	const struct throttle_key stranger[] = {
		{THROTTLE_NAME_AT_ADDRESS, "there admin"}, {THROTTLE_NAME, "admin"}, {0}};

	(void)state;
	for (int64_t second = 0; second < SECONDS_PER_DAY; second++) {
		throttle_take(throttle, stranger, second * NS_PER_S);
		assert_int_equal(throttle_wait_s(throttle, &stranger[1], second * NS_PER_S), 0);
	}
}

static void a_flood_of_keys_frees_nobody(void **state)
{
	AUTO(throttle) struct throttle *throttle = throttle_create();
	const struct throttle_key keys[] = {{THROTTLE_NAME, "admin"}, {0}};

	(void)state;
	while (!throttle_take(throttle, keys, 0))
		continue;
	for (int i = 0; i < 200000; i++) {
		AUTO_FREE char *name = text_format("%d", i);

		throttle_take(throttle, (struct throttle_key[]){{THROTTLE_NAME, name}, {0}}, 0);
	}
	assert_int_equal(throttle_wait_s(throttle, keys, 0), 30);
}

static void an_ipv6_network_is_one_address(void **state)
{
	AUTO_FREE char *first = throttle_address_key("2001:db8:0:1::1");
	AUTO_FREE char *same = throttle_address_key("2001:db8:0:1:ffff::2");
	AUTO_FREE char *other = throttle_address_key("2001:db8:0:2::1");

	(void)state;
	assert_string_equal(first, same);
	assert_string_not_equal(first, other);
}

static bool count_entry(const struct audit_entry *entry, void *count)
{
	(void)entry;
	++*(int *)count;
	return true;
}

static int count_entries(struct catalog *catalog, struct audit_filter filter)
{
	int count = 0;

	assert_succeeds(catalog_read_audit(catalog, &filter, count_entry, &count));
	return count;
}

static void refusals_give_way_only_to_their_own_kind(void **state)
{
	const struct audit_entry done = {.action = "user.create"};
	const struct audit_entry of_user = {.user_name = "a", .action = "login", .refusal = "No"};
	const struct audit_entry of_stranger = {.action = "login", .refusal = "No"};
	AUTO(catalog) struct catalog *catalog = NULL;

	(void)state;
	assert_succeeds(catalog_open(NULL, CATALOG_IN_MEMORY, &catalog));
	assert_succeeds(catalog_add_audit(catalog, &done));
	assert_succeeds(catalog_add_audit(catalog, &of_user));
	assert_succeeds(database_run(
		catalog->database,
		"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
		" INSERT INTO audit_log (at, action, refusal, search_text)"
		" SELECT i, 'login', 'No', '' FROM n",
		SQL_VALUES(sql_integer(AUDIT_REFUSALS_KEPT))));
	for (int i = 0; i < 3; i++)
		assert_succeeds(catalog_add_audit(catalog, &of_stranger));
	assert_int_equal(count_entries(catalog, (struct audit_filter){0}), AUDIT_REFUSALS_KEPT + 2);
	assert_int_equal(count_entries(catalog, (struct audit_filter){.user_name = "A"}), 1);
	assert_int_equal(count_entries(catalog, (struct audit_filter){.action = "user"}), 1);
	assert_int_equal(count_entries(catalog, (struct audit_filter){.until = 4}), 0);
}

static void no_cell_becomes_a_formula(void **state)
{
	const char *const cells[] = {"=1",   " @a",	    "\t1", "＋1",
				     "a;-1", "a\r\n=\"b\"", NULL,  "a=б,"};
	AUTO(buffer) struct buffer row = {0};

	(void)state;
	csv_append_row(&row, cells, ARRAY_LENGTH(cells));
	assert_string_equal(row.bytes, "\"'=1\",\"' @a\",\"'\t1\",\"'＋1\",\"a;'-1\","
				       "\"a\r\n'=\"\"b\"\"\",,\"a=б,\"\r\n");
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
		cmocka_unit_test(what_was_read_before_a_change_cannot_undo_it),
		cmocka_unit_test(tries_come_back_with_time),
		cmocka_unit_test(one_address_cannot_drain_a_name),
		cmocka_unit_test(a_flood_of_keys_frees_nobody),
		cmocka_unit_test(an_ipv6_network_is_one_address),
		cmocka_unit_test(refusals_give_way_only_to_their_own_kind),
		cmocka_unit_test(no_cell_becomes_a_formula),
		cmocka_unit_test(the_gate_holds_some_back_and_turns_the_rest_away),
	};

	assert_succeeds(secrets_init());
	return cmocka_run_group_tests(tests, NULL, NULL);
}
