#include "agent/process/signals.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

int signals_open(void)
{
	struct sigaction hangup = {0};
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGQUIT);
	/* A blocked signal is delivered even if it is ignored, which would defeat nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool signals_read_stop(int fd)
{
	struct signalfd_siginfo info;
	bool asks_to_stop = false;

	while (read(fd, &info, sizeof(info)) == sizeof(info))
		asks_to_stop |= info.ssi_signo != SIGCHLD;
	return asks_to_stop;
}
