#include "tasks/node_process.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/clock.h"
#include "core/profile/node_protocol.h"

#define LOST_REMEDY "It is started again by itself. Run the task again."

enum {
	EXIT_TIMEOUT_S = 10,
	EXIT_POLL_MS = 5
};

/* In a session of its own, so that Ctrl-C reaches only the server, which then stops it in order. */
static void init_attributes(posix_spawnattr_t *attributes)
{
	sigset_t signals;

	posix_spawnattr_init(attributes);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(attributes, &signals);
	posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						     POSIX_SPAWN_SETSIGDEF);
}

/* Returns an errno value, or zero. */
static int spawn(int channel_fd, struct node_process *process)
{
	AUTO(text_list) struct text_list argv = {0};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	text_list_add(&argv, "perfboard");
	text_list_add(&argv, NODE_SUBCOMMAND);
	for (size_t i = 0; process->arguments && i < process->arguments->count; i++)
		text_list_add(&argv, process->arguments->items[i]);
	init_attributes(&attributes);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, channel_fd, NODE_CHANNEL_FD);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

	/* This path is the running version even after an upgrade has replaced the file. */
	int code = posix_spawn(&process->pid, "/proc/self/exe", &actions, &attributes, argv.items,
			       environ);

	if (code == 0 && process->open_files.rlim_cur)
		prlimit(process->pid, RLIMIT_NOFILE, &process->open_files, NULL);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return code;
}

static struct error *start_process(void *context, int *fd)
{
	struct node_process *process = context;
	int fds[2];

	TRY(channel_socket_pair(fds));

	AUTO_FD int ours = fds[0];
	AUTO_FD int theirs = fds[1];
	int code = spawn(theirs, process);

	if (code != 0)
		return error_from_errno(code,
					"Check that /proc is mounted, and the limit on processes.",
					"Cannot start the local node");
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
