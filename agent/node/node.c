#include "agent/node/node.h"

#include <signal.h>
#include <sys/wait.h>

#include "agent/node/errand.h"
#include "agent/node/questions.h"
#include "agent/process/signals.h"
#include "agent/supervisor/supervisor.h"
#include "core/base/clock.h"
#include "core/profile/node_protocol.h"

/* While this much waits for a slow server, workers are not read, and so wait too. */
#define BACKLOG_LIMIT_BYTES ((size_t)16 << 20)

/* A child that supervises a run, or that answers one question as the asker's account. */
struct worker {
	struct child child;
	bool is_run;
	int64_t id;
	int64_t deadline_ns;
	bool is_done;
};

struct node {
	const struct node_limits *limits;
	struct channel *server;
	int signals;
	bool is_stopping;
	VECTOR(struct worker) workers;
};

static void relay(struct node *node, struct worker *worker, json_t *header,
		  const struct buffer *payload)
{
	const char *type = json_get_text(header, "type");

	worker->is_done = text_equals(type, worker->is_run ? NODE_FINISHED : NODE_REPLY);
	json_set_integer(header, worker->is_run ? "run" : "id", worker->id);
	channel_post(node->server, header, payload);
}

static void conclude_with_error(struct node *node, struct worker *worker, struct error *error)
{
	json_t *header = message_header(worker->is_run ? NODE_FINISHED : NODE_REPLY);

	if (worker->is_run)
		json_set_text(header, "ending", "none");
	json_object_set_new(header, "error", error_to_json(error));
	error_destroy(error);
	relay(node, worker, header, NULL);
}

static struct error *start_run(const struct node *node, const json_t *order,
			       struct child *supervisor)
{
	AUTO(errand) struct errand errand = {0};

	TRY(errand_init(&errand, order, node->limits));
	TRY(node_limits_check_account(node->limits, &errand.account));
	TRY(errand_read_task(&errand, order));
	return supervisor_start(supervisor, &errand.job);
}

static void start_worker(struct node *node, const struct message *message)
{
	const struct question question = {message, node->limits};
	struct worker worker = {.is_run = message_is(message, NODE_START)};
	struct error *error = worker.is_run
				      ? start_run(node, message->header, &worker.child)
				      : child_start(&worker.child, question_answer, &question);

	worker.id = json_get_integer(message->header, worker.is_run ? "run" : "id");
	/* A little before the server gives up, so that it hears why. */
	worker.deadline_ns = worker.is_run
				     ? INT64_MAX
				     : clock_monotonic_ns() + (NODE_REPLY_TIMEOUT_S - 1) * NS_PER_S;
	if (error)
		conclude_with_error(node, &worker, error);
	else
		VECTOR_PUSH(&node->workers, worker);
}

/* Stops one run, or all if `order` is NULL. */
static void stop_runs(struct node *node, const json_t *order)
{
	VECTOR_EACH(worker, &node->workers) {
		if (worker->is_run && (!order || worker->id == json_get_integer(order, "run")))
			channel_post(worker->child.channel, message_header(NODE_STOP), NULL);
	}
}

static void handle_server(struct node *node)
{
	bool must_stop = signals_read_stop(node->signals);

	for (struct message message; channel_receive(node->server, 0, &message);
	     message_deinit(&message)) {
		if (message_is(&message, NODE_STOP))
			stop_runs(node, message.header);
		else if (!node->is_stopping &&
			 (message_is(&message, NODE_START) || question_is_known(&message)))
			start_worker(node, &message);
	}
	if (!node->is_stopping && (must_stop || channel_is_closed(node->server))) {
		node->is_stopping = true;
		stop_runs(node, NULL);
	}
}

static struct error *lost_worker(const struct node *node, const struct worker *lost)
{
	AUTO_VECTOR struct number_list others = {0};

	if (!lost->is_run) {
		if (!channel_is_closed(lost->child.channel))
			kill(lost->child.pid, SIGKILL);
		return error_create(ERROR_FAILED,
				    "Check that the file systems that the task names respond.",
				    "The node could not answer in time");
	}
	VECTOR_EACH(worker, &node->workers) {
		if (worker != lost)
			VECTOR_PUSH(&others, (uint32_t)worker->child.pid);
	}
	return supervisor_clean_up_after(&lost->child, &others);
}

static bool has_room(struct node *node)
{
	return channel_flush(node->server) < BACKLOG_LIMIT_BYTES;
}

static void handle_worker(struct node *node, struct worker *worker)
{
	struct channel *channel = worker->child.channel;

	channel_flush(channel);
	for (struct message message;
	     !worker->is_done && has_room(node) && channel_receive(channel, 0, &message);
	     message_deinit(&message))
		relay(node, worker, TAKE(message.header), &message.payload);
	if (!worker->is_done &&
	    (channel_is_closed(channel) || clock_monotonic_ns() >= worker->deadline_ns))
		conclude_with_error(node, worker, lost_worker(node, worker));
}

static void handle_workers(struct node *node)
{
	size_t kept = 0;

	VECTOR_EACH(worker, &node->workers)
		handle_worker(node, worker);
	VECTOR_EACH(worker, &node->workers) {
		if (worker->is_done)
			channel_destroy(worker->child.channel);
		else
			node->workers.items[kept++] = *worker;
	}
	node->workers.count = kept;
	while (waitpid(-1, NULL, WNOHANG) > 0)
		continue;
}

static void wait_for_events(struct node *node)
{
	AUTO_VECTOR VECTOR(struct pollfd) waits = {0};
	/* A message that was read ahead while the server was behind wakes nobody. */
	int64_t wake_ns = node->workers.count ? clock_monotonic_ns() + NS_PER_S : INT64_MAX;
	bool reads_workers = has_room(node);

	VECTOR_PUSH(&waits, (struct pollfd){node->signals, POLLIN, 0});
	if (!channel_is_closed(node->server))
		VECTOR_PUSH(&waits, channel_pollfd(node->server));
	VECTOR_EACH(worker, &node->workers) {
		if (reads_workers)
			VECTOR_PUSH(&waits, channel_pollfd(worker->child.channel));
	}
	poll(waits.items, waits.count, clock_timeout_ms(wake_ns));
}

void node_serve(int channel_fd, const struct node_limits *limits)
{
	struct node node = {
		.limits = limits,
		.server = channel_create(channel_fd),
		.signals = signals_open(),
	};

	/* As /proc/self/cwd, a task could enter the folder that we were started in. */
	node.is_stopping = chdir("/") != 0;
	while (!node.is_stopping || node.workers.count) {
		wait_for_events(&node);
		handle_server(&node);
		handle_workers(&node);
	}
	channel_drain(node.server);
	channel_destroy(node.server);
	fd_close(&node.signals);
	vector_deinit(&node.workers);
	while (wait(NULL) > 0)
		continue;
}
