#include <signal.h>

#include "agent/remote/bridge.h"
#include "agent/remote/journal.h"
#include "agent/remote/state_folder.h"
#include "cli/agent_config.h"
#include "cli/commands.h"
#include "cli/limit_flags.h"
#include "cli/packaged.h"

struct agent_options {
	struct identity_request identity;
	const char *state;
	const char *join_only;
};

static struct error *find_state_folder(const char *given, char **out)
{
	if (!given)
		return state_folder_default(out);
	if (!given[0])
		return error_create(ERROR_INVALID, "Give a folder, or leave the option out.",
				    "--state is empty");
	*out = flag_path(given);
	return NULL;
}

/* The file that the service will read its limits from, or NULL if that is not known. */
static const char *service_config(const struct agent_options *options,
				  const struct node_limits *limits)
{
	bool is_packaged =
		!options->state && geteuid() == 0 && access(PACKAGED_AGENT_CONFIG, F_OK) == 0;

	if (limits->config_path)
		return limits->config_path;
	return is_packaged ? PACKAGED_AGENT_CONFIG : NULL;
}

static struct error *finish_joining(const struct agent_options *options,
				    const struct node_limits *limits,
				    const struct identity *identity)
{
	const char *config = service_config(options, limits);

	if (config) {
		TRY(agent_config_store_limits(config, limits));
		journal_say("This machine is the node %s of %s, once its agent is started or "
			    "restarted, as "
			    "with `sudo systemctl restart perfboard-agent`.",
			    identity->name, identity->server.url);
		return NULL;
	}
	if (limits->accounts.count || limits->program_dirs.count || limits->allows_system)
		journal_say("The limits are not kept, since there is no --config to keep them in. "
			    "Give them to the agent when it starts.");
	journal_say("This machine is the node %s of %s, once its agent is started or restarted: "
		    "`perfboard agent%s%s`.",
		    identity->name, identity->server.url, options->state ? " --state DIR" : "",
		    geteuid() == 0 ? " --accounts LIST" : "");
	return NULL;
}

/* An agent reads its identity only as it starts, so one that is running is not in a join's way. */
static struct error *claim_state(const struct agent_options *options, const char *folder,
				 int *lock_fd)
{
	AUTO(error) struct error *error = state_folder_claim(folder, lock_fd);

	return error && error->kind == ERROR_CONFLICT && options->join_only ? NULL : TAKE(error);
}

static struct error *work(const struct agent_options *options, const struct node_limits *limits)
{
	AUTO_FREE char *folder = NULL;
	AUTO_FD int lock_fd = -1;
	AUTO(forked_node) struct forked_node node = {0};
	AUTO(identity) struct identity identity = {0};

	TRY(find_state_folder(options->state, &folder));
	TRY(claim_state(options, folder, &lock_fd));
	if (!options->join_only)
		TRY(forked_node_start(&node, limits));
	/* A write that fails should be an error to report, not the end of the agent. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	TRY(identity_establish(folder, &options->identity, &identity));
	if (options->join_only)
		return finish_joining(options, limits, &identity);
	limit_flags_warn(limits);
	return bridge_run(folder, &identity, &node);
}

static struct error *run_agent(int argc, char **argv, int *status)
{
	struct agent_options options = {0};
	AUTO(limit_flags) struct limit_flags given_limits = {0};
	AUTO(text_list) struct text_list config_texts = {0};
	const char *config_path = NULL;
	const struct flag flags[] = {
		{"server", 0, "URL",
		 "The dashboard's address, or unix:PATH for the server's --agent-socket.",
		 &options.identity.server},
		{"token", 0, "TOKEN", "The one-time token that joins this machine.",
		 &options.identity.token},
		{"pin", 0, "PIN", "Trust only the certificate with this key: sha256//...",
		 &options.identity.pin},
		{"ca-file", 0, "FILE", "Trust these authorities, in place of the system's.",
		 &options.identity.ca_file},
		{"name", 0, "NAME",
		 "The name to join under, unless the admin chose one. Default: the host's.",
		 &options.identity.name},
		{"state", 0, "DIR",
		 "Where it keeps its identity and undelivered runs. Default: "
		 "/var/lib/perfboard-agent for root, else ~/.local/state/perfboard-agent.",
		 &options.state},
		{"join-only", 0, NULL,
		 "Join and exit, for a service to do the rest. Limits are written to --config, or "
		 "to the package's agent.conf.",
		 &options.join_only},
		limit_flag_accounts(&given_limits),
		limit_flag_allow_system(&given_limits),
		limit_flag_program_dirs(&given_limits),
		{0},
	};
	const struct usage usage = {
		.synopsis = "agent [--server URL --token TOKEN] [OPTIONS]",
		.description = "Makes this machine a node of a server, and runs its tasks. It "
			       "dials out, and\n"
			       "opens no port. The server's Nodes page gives the command that "
			       "joins it; later\n"
			       "starts need no --server, --token or --pin.\n\n"
			       "Exit status 4 means that the server refuses it, and a restart will "
			       "not help.",
		.examples = "  sudo perfboard agent --server https://perf.example.com:7373 --token "
			    "TOKEN \\\n"
			    "      --pin sha256//PIN --accounts @developers\n"
			    "  sudo perfboard agent --config /etc/perfboard/agent.conf",
		.flags = flags,
		.config_texts = &config_texts,
		.config_path = &config_path,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO(node_limits) struct node_limits limits = {0};

	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count)
		return usage_error(&usage, "agent takes only options, not \"%s\"",
				   operands.items[0]);
	TRY(limit_flags_read(&given_limits, config_path, &limits));
	options.identity.may_wait = !options.join_only;

	struct error *error = work(&options, &limits);

	if (error && error->kind == ERROR_UNAUTHENTICATED)
		*status = EXIT_STATUS_REFUSED;
	return error;
}

const struct command agent_command = {"agent", "Make this machine a node of a server", run_agent};
