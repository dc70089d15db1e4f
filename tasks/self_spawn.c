#include "tasks/self_spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>

#include "core/profile/node_protocol.h"

/* In a session of its own, so that Ctrl-C reaches only its parent, which then stops it in order. */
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

int spawn_self(const char *subcommand, const struct text_list *arguments, int channel_fd,
	       int input_fd, pid_t *pid)
{
	AUTO(text_list) struct text_list argv = {0};
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	text_list_add(&argv, "perfboard");
	text_list_add(&argv, subcommand);
	for (size_t i = 0; arguments && i < arguments->count; i++)
		text_list_add(&argv, arguments->items[i]);
	init_attributes(&attributes);
	posix_spawn_file_actions_init(&actions);
	if (input_fd >= 0)
		posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
	else
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, channel_fd, NODE_CHANNEL_FD);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

	/* This path is the running version even after an upgrade has replaced the file. */
	int code = posix_spawn(pid, "/proc/self/exe", &actions, &attributes, argv.items, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return code;
}
