#include "agent/remote/forked_node.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "agent/node/doctor.h"
#include "agent/node/node.h"
#include "agent/process/descriptors.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/profile/node_protocol.h"

enum {
	EXIT_PATIENCE_S = 3,
	EXIT_POLL_MS = 5
};

static void serve(int channel_fd, const void *limits)
{
	/* Ctrl-C reaches only the agent, which then stops the node in order. */
	setsid();
	prctl(PR_SET_NAME, "perfboard-node");
	descriptors_close_except(&(struct descriptor_list){&channel_fd, 1});
	close(STDIN_FILENO);
	close(STDOUT_FILENO);
	descriptors_fill_standard_streams();
	node_serve(channel_fd, limits);
}

/* The node would answer only for an account that its limits allow, and there may be none. */
static void examine(int channel_fd, const void *unused)
{
	AUTO(channel) struct channel *channel = channel_create(channel_fd);
	AUTO(account) struct account account = {0};
	json_t *header = message_header(NODE_REPLY);

	(void)unused;
	account_current(&account);
	doctor_examine(&account, &(struct process_access){.is_everything = true}, header);
	child_send_last(channel, header, NULL);
}

bool forked_node_update_about(struct forked_node *node, const json_t *result)
{
	static const char *const names[] = {"machine", "can_sample", "can_sample_kernel",
					    "has_pmu"};
	const json_t *problem = json_array_get(json_object_get(result, "problems"), 0);
	bool has_changed = false;

	if (text_equals(json_get_text(problem, "kind"), DOCTOR_ACCOUNT_REFUSED))
		return false;
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
		json_t *value = json_object_get(result, names[i]);

		if (value && !json_equal(value, json_object_get(node->about, names[i]))) {
			json_object_set(node->about, names[i], value);
			has_changed = true;
		}
	}
	return has_changed;
}

static struct error *describe(struct forked_node *node, const struct node_limits *limits)
{
	AUTO_FREE char *boot_id = file_read_setting("/proc/sys/kernel/random/boot_id");
	AUTO(account) struct account account = {0};
	AUTO(message) struct message findings = {0};
	struct child examiner = {0};

	account_current(&account);
	node->about = json_object();
	json_set_text(node->about, "version", PERFBOARD_VERSION);
	json_set_text(node->about, "boot_id", boot_id);
	json_set_text(node->about, "account", account.name);
	json_object_set_new(node->about, "limits", node_limits_to_json(limits));

	TRY(child_start(&examiner, examine, NULL));
	if (channel_receive(examiner.channel, NODE_REPLY_TIMEOUT_S * 1000, &findings))
		forked_node_update_about(node, findings.header);
	else
		kill(examiner.pid, SIGKILL);
	channel_destroy(examiner.channel);
	waitpid(examiner.pid, NULL, 0);
	return NULL;
}

struct error *forked_node_start(struct forked_node *node, const struct node_limits *limits)
{
	descriptors_fill_standard_streams();
	signal(SIGCHLD, SIG_DFL);
	TRY(describe(node, limits));
	return child_start(&node->child, serve, limits);
}

struct error *forked_node_end(struct forked_node *node)
{
	int64_t deadline_ns = clock_monotonic_ns() + EXIT_PATIENCE_S * NS_PER_S;
	pid_t pid = node->child.pid;
	int status = 0;

	channel_destroy(TAKE(node->child.channel));
	node->child.pid = 0;
	/* One that takes longer goes on ending its programs by itself. */
	while (pid && waitpid(pid, &status, WNOHANG) == 0 && clock_monotonic_ns() < deadline_ns)
		poll(NULL, 0, EXIT_POLL_MS);
	return error_create(
		ERROR_FAILED,
		"Start the agent again, as its service does by itself. Then run the task again.",
		"The agent's node process ended early: %s",
		WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it was told to stop");
}

void forked_node_deinit(struct forked_node *node)
{
	error_destroy(forked_node_end(node));
	json_decref(TAKE(node->about));
}
