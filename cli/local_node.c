/* The server's own node. `perfboard serve` starts it; people do not. */
#include <sys/prctl.h>
#include <sys/stat.h>

#include "agent/node/node.h"
#include "agent/process/descriptors.h"
#include "cli/commands.h"
#include "cli/limit_flags.h"
#include "core/profile/node_protocol.h"

static struct error *run_local_node(int argc, char **argv, int *status)
{
	AUTO(limit_flags) struct limit_flags given = {.allow_system = ""};
	AUTO(node_limits) struct node_limits limits = {.is_built_in = true};
	AUTO(text_list) struct text_list operands = {0};
	const char *config_path = NULL;
	const struct flag flags[] = {
		limit_flag_program_dirs(&given),
		{"set-in", 0, "FILE", "The server's configuration file.", &config_path},
		{0},
	};
	const struct usage usage = {.synopsis = NODE_SUBCOMMAND, .description = "", .flags = flags};
	struct stat channel;

	*status = EXIT_STATUS_SUCCESS;
	if (fstat(NODE_CHANNEL_FD, &channel) != 0 || !S_ISSOCK(channel.st_mode))
		return error_create(ERROR_INVALID, "Run `perfboard serve`.",
				    "Only the server starts " NODE_SUBCOMMAND);
	TRY(flags_parse(&usage, argc, argv, &operands));
	TRY(limit_flags_read(&given, config_path, &limits));
	prctl(PR_SET_NAME, "perfboard-node");
	descriptors_fill_standard_streams();
	node_serve(NODE_CHANNEL_FD, &limits);
	return NULL;
}

const struct command local_node_command = {.name = NODE_SUBCOMMAND, .run = run_local_node};
