/* The scheduler against a node that the test plays, so that it can say what no real one would. */
#include "tasks/scheduler.h"

#include "core/base/memory.h"
#include "core/profile/node_protocol.h"
#include "tests/unit/data_fixture.h"
#include "tests/unit/unit.h"

enum {
	PATIENCE_MS = 60 * 1000
};

/* Runs 1 and 2 are queued as it starts. */
struct stage {
	struct data_fixture data;
	struct launch_policy policy;
	struct profile_cache *cache;
	struct scheduler *scheduler;
	struct channel *node;
	int server_fd;
};

static struct error *connect_once(void *context, int *fd)
{
	struct stage *stage = context;

	*fd = fd_take(&stage->server_fd);
	return *fd < 0 ? error_create(ERROR_FAILED, NULL, "The test's node is gone") : NULL;
}

static struct error *hang_up(void *context)
{
	(void)context;
	return error_create(ERROR_FAILED, NULL, "The test's node hung up");
}

static int set_up(void **state)
{
	struct stage *stage = *state = NEW(struct stage);
	AUTO(task_spec) struct task_spec spec = {0};
	int64_t id = 0;
	int fds[2];

	stage->data = data_fixture_create();
	stage->cache = profile_cache_create(stage->data.folder, SIZE_MAX);
	launch_policy_init(&stage->policy);
	assert_succeeds(channel_socket_pair(fds));
	stage->node = channel_create(fds[0]);
	stage->server_fd = fds[1];
	task_spec_init(&spec);
	text_list_add(&spec.command, "app");
	while (id < 2)
		assert_succeeds(
			catalog_add_task(stage->data.catalog, &spec, &stage->data.admin,
					 &(struct placement){{&(int64_t){LOCAL_NODE_ID}, 1}}, &id));

	const struct scheduler_settings settings = {
		.catalog = stage->data.catalog,
		.cache = stage->cache,
		.data_folder = stage->data.folder,
		.policy = &stage->policy,
		.local_transport = {stage, connect_once, hang_up},
		.max_running = 1,
	};

	assert_succeeds(scheduler_create(&settings, &stage->scheduler));
	return 0;
}

static int tear_down(void **state)
{
	struct stage *stage = *state;

	channel_destroy(stage->node);
	scheduler_destroy(stage->scheduler);
	profile_cache_destroy(stage->cache);
	launch_policy_deinit(&stage->policy);
	data_fixture_deinit(&stage->data);
	free(stage);
	return 0;
}

static void expect_order(struct stage *stage, const char *type, int64_t run_id)
{
	AUTO(message) struct message order = {0};

	assert_true(channel_receive(stage->node, PATIENCE_MS, &order));
	assert_string_equal(json_get_text(order.header, "type"), type);
	assert_int_equal(json_get_integer(order.header, "run"), run_id);
}

static void send_batch(struct stage *stage, int run_id, const struct buffer *batch)
{
	channel_post(stage->node, json_pack("{s:s, s:i}", "type", NODE_BATCH, "run", run_id),
		     batch);
}

static void send_finished(struct stage *stage, int run_id, const char *ending)
{
	channel_post(stage->node,
		     json_pack("{s:s, s:i, s:s}", "type", NODE_FINISHED, "run", run_id, "ending",
			       ending),
		     NULL);
}

/* Call it once the next run has started, which shows that this one has been recorded. */
static void assert_first_run(struct stage *stage, enum run_state state, size_t sample_count)
{
	AUTO(run) struct run run = {0};
	AUTO(profile_lease) struct profile_lease lease = {0};

	assert_succeeds(catalog_get_run(stage->data.catalog, 1, &run));
	assert_string_equal(run_state_names[run.status.state], run_state_names[state]);
	assert_int_equal(run.status.has_data, sample_count > 0);
	if (!sample_count)
		return;
	assert_succeeds(profile_cache_acquire(stage->cache, 1, &lease));
	assert_int_equal(lease.profile->samples.count, sample_count);
}

static void repeated_and_stray_reports_are_ignored(void **state)
{
	struct stage *stage = *state;
	const struct buffer *batches = stage->data.batches;

	expect_order(stage, NODE_START, 1);
	send_batch(stage, 1, &batches[0]);
	send_batch(stage, 1, &batches[0]);
	send_batch(stage, 2, &batches[0]);
	send_finished(stage, 2, "exited");
	channel_post(stage->node, json_pack("{s:s, s:i}", "type", "news", "run", 1), NULL);
	send_batch(stage, 1, &batches[1]);
	send_finished(stage, 1, "exited");
	expect_order(stage, NODE_START, 2);
	assert_first_run(stage, RUN_DONE, 2);
}

static void a_missing_batch_stops_and_fails_the_run(void **state)
{
	struct stage *stage = *state;
	const struct buffer *batches = stage->data.batches;

	expect_order(stage, NODE_START, 1);
	send_batch(stage, 1, &batches[0]);
	send_batch(stage, 1, &batches[2]);
	expect_order(stage, NODE_STOP, 1);
	send_finished(stage, 1, "stopped");
	expect_order(stage, NODE_START, 2);
	assert_first_run(stage, RUN_FAILED, 1);
}

static void a_stop_before_the_program_starts_is_a_stop(void **state)
{
	struct stage *stage = *state;

	expect_order(stage, NODE_START, 1);
	assert_succeeds(scheduler_stop(stage->scheduler, 1, STOP_AND_WAIT));
	expect_order(stage, NODE_STOP, 1);
	send_finished(stage, 1, "none");
	expect_order(stage, NODE_START, 2);
	assert_first_run(stage, RUN_STOPPED, 0);
}

static void a_program_that_beats_the_stop_is_done(void **state)
{
	struct stage *stage = *state;

	expect_order(stage, NODE_START, 1);
	send_batch(stage, 1, &stage->data.batches[0]);
	assert_succeeds(scheduler_stop(stage->scheduler, 1, STOP_AND_WAIT));
	expect_order(stage, NODE_STOP, 1);
	send_finished(stage, 1, "exited");
	expect_order(stage, NODE_START, 2);
	assert_first_run(stage, RUN_DONE, 1);
}

#define STAGED(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(repeated_and_stray_reports_are_ignored),
		STAGED(a_missing_batch_stops_and_fails_the_run),
		STAGED(a_stop_before_the_program_starts_is_a_stop),
		STAGED(a_program_that_beats_the_stop_is_done),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
