#include "cli/terminal_modes.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

void terminal_modes_save(struct terminal_modes *saved)
{
	saved->is_saved = tcgetpgrp(STDOUT_FILENO) == getpgrp() &&
			  tcgetattr(STDOUT_FILENO, &saved->modes) == 0;
}

/* A program with job control of its own leaves the terminal to a group that is gone. */
static bool is_ours_or_abandoned(void)
{
	pid_t owner = tcgetpgrp(STDOUT_FILENO);

	return owner == getpgrp() || (owner > 0 && kill(-owner, 0) != 0 && errno == ESRCH);
}

void terminal_modes_restore(const struct terminal_modes *saved)
{
	if (!saved->is_saved || !is_ours_or_abandoned())
		return;

	sighandler_t before = signal(SIGTTOU, SIG_IGN);

	tcsetpgrp(STDOUT_FILENO, getpgrp());
	tcsetattr(STDOUT_FILENO, TCSANOW, &saved->modes);
	signal(SIGTTOU, before);
}
