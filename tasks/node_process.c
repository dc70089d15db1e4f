#include "tasks/node_process.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/clock.h"
#include "core/profile/node_protocol.h"
#include "tasks/self_spawn.h"

#define LOST_REMEDY "It is started again by itself. Run the task again."

enum {
	EXIT_TIMEOUT_S = 10,
	EXIT_POLL_MS = 5
};

static struct error *start_process(void *context, int *fd)
{
	struct node_process *process = context;
	int fds[2];

	TRY(channel_socket_pair(fds));

	AUTO_FD int ours = fds[0];
	AUTO_FD int theirs = fds[1];
	int code = spawn_self(NODE_SUBCOMMAND, process->arguments, theirs, -1, &process->pid);

	if (code != 0)
		return error_from_errno(code,
					"Check that /proc is mounted, and the limit on processes.",
					"Cannot start the local node");
	if (process->open_files.rlim_cur)
		prlimit(process->pid, RLIMIT_NOFILE, &process->open_files, NULL);
	*fd = fd_take(&ours);
	return NULL;
}

/* The node exits once its channel is closed and its programs are gone. */
static struct error *reap_process(void *context)
{
	const struct node_process *process = context;
	int64_t deadline_ns = clock_monotonic_ns() + EXIT_TIMEOUT_S * NS_PER_S;
	int status = 0;

	while (waitpid(process->pid, &status, WNOHANG) == 0) {
		if (clock_monotonic_ns() > deadline_ns)
			kill(process->pid, SIGKILL);
		poll(NULL, 0, EXIT_POLL_MS);
	}
	if (WIFSIGNALED(status))
		return error_create(ERROR_FAILED, LOST_REMEDY,
				    "The local node's process died of signal %d (%s)",
				    WTERMSIG(status), strsignal(WTERMSIG(status)));
	return error_create(ERROR_FAILED, LOST_REMEDY,
			    "The local node's process exited with status %d", WEXITSTATUS(status));
}

struct node_transport node_process_transport(struct node_process *process)
{
	return (struct node_transport){
		.context = process,
		.connect = start_process,
		.disconnect = reap_process,
	};
}
