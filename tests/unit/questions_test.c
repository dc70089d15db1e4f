/* The limits that a node keeps by itself, whatever its server has checked. */
#include <sys/wait.h>

#include "agent/node/questions.h"
#include "agent/process/account.h"
#include "agent/process/child.h"
#include "agent/process/process_list.h"
#include "core/profile/node_protocol.h"
#include "tests/unit/unit.h"

enum {
	REPLY_TIMEOUT_MS = 60000
};

static struct error *check_without_access(const char *task)
{
	AUTO(account) struct account account = {0};
	AUTO(message) struct message question = {.header = message_header(NODE_CHECK)};
	AUTO(message) struct message reply = {0};
	struct child child = {0};

	account_current(&account);
	json_set_text(question.header, "account", account.name);
	json_object_set_new(question.header, "task", json_loads(task, 0, NULL));
	assert_succeeds(child_start(
		&child, question_answer,
		&(struct question){&question, &(struct node_limits){.is_built_in = true,
								    .allows_system = true}}));
	assert_true(channel_receive(child.channel, REPLY_TIMEOUT_MS, &reply));
	channel_destroy(child.channel);
	waitpid(child.pid, NULL, 0);
	return message_error(&reply);
}

static void the_system_needs_access_to_everything(void **state UNUSED)
{
	assert_fails(check_without_access("{\"system\": true}"), ERROR_FORBIDDEN, "Only admins");
	assert_fails(check_without_access("{\"cpus\": [0]}"), ERROR_FORBIDDEN, "Only admins");
	assert_fails(check_without_access("{\"cgroup\": \"/\"}"), ERROR_FORBIDDEN, "Only admins");
}

static void a_long_process_list_keeps_the_busiest(void **state UNUSED)
{
	AUTO(process_list) struct process_list list = {0};

	for (int pid = 1; pid <= 1000; pid++)
		VECTOR_PUSH(&list.processes, (struct listed_process){.stat.pid = pid,
								     .comm = text_copy("worker"),
								     .cpu_ns = pid,
								     .cpu_share = pid == 500});

	AUTO_JSON json_t *json = process_list_to_json(&list, 10000);

	assert_in_range(json_dumpb(json, NULL, 0, JSON_COMPACT), 5000, 10000);
	assert_int_equal(json_get_integer(json_array_get(json, 0), "pid"), 500);
	assert_int_equal(json_get_integer(json_array_get(json, 1), "pid"), 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_system_needs_access_to_everything),
		cmocka_unit_test(a_long_process_list_keeps_the_busiest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
