/* The server's own node. `perfboard serve` starts it; people do not. */
#include <sys/prctl.h>
#include <sys/stat.h>

#include "agent/node/node.h"
#include "agent/process/descriptors.h"
#include "cli/commands.h"
#include "core/profile/node_protocol.h"

static struct error *run_local_node(int argc, char **argv, int *status)
{
	struct stat channel;

	(void)argc;
	(void)argv;
	*status = EXIT_STATUS_SUCCESS;
	if (fstat(NODE_CHANNEL_FD, &channel) != 0 || !S_ISSOCK(channel.st_mode))
		return error_create(ERROR_INVALID, "Run `perfboard serve`.",
				    "Only the server starts " NODE_SUBCOMMAND);
	prctl(PR_SET_NAME, "perfboard-node");
	descriptors_fill_standard_streams();
	node_serve(NODE_CHANNEL_FD);
	return NULL;
}

const struct command local_node_command = {.name = NODE_SUBCOMMAND, .run = run_local_node};
