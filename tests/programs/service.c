/*
 * A service to attach to. One thread works from the start; each SIGUSR1 starts a thread and a child
 * that work for a while. It exits with 1 if its epoll_wait() is ever interrupted, as by a tracer.
 * With "leaderless" the main thread exits; with "churn" it makes short threads without pause.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "burn.h"

static NOINLINE void *old_thread(void *unused)
{
	pthread_setname_np(pthread_self(), "veteran");
	BURN_MS(120000);
	return unused;
}

static NOINLINE void *new_thread(void *unused)
{
	BURN_MS(100);
	return unused;
}

static NOINLINE void new_child(void)
{
	BURN_MS(101);
}

static NOINLINE void *short_thread(void *unused)
{
	return unused;
}

static int serve(const sigset_t *requests)
{
	int signals = signalfd(-1, requests, 0);
	int waiter = epoll_create1(0);
	struct epoll_event event = {.events = EPOLLIN};
	struct signalfd_siginfo request;
	pthread_t thread;

	epoll_ctl(waiter, EPOLL_CTL_ADD, signals, &event);
	while (epoll_wait(waiter, &event, 1, -1) == 1 &&
	       read(signals, &request, sizeof(request)) > 0) {
		if (fork() == 0) {
			new_child();
			_exit(0);
		}
		pthread_create(&thread, NULL, new_thread, NULL);
	}
	return 1;
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t thread;
	sigset_t requests;

	sigemptyset(&requests);
	sigaddset(&requests, SIGUSR1);
	sigprocmask(SIG_BLOCK, &requests, NULL);
	alarm(120);
	pthread_create(&thread, NULL, old_thread, NULL);
	puts("ready");
	fflush(stdout);
	if (strcmp(mode, "leaderless") == 0)
		pthread_exit(NULL);
	while (strcmp(mode, "churn") == 0 && pthread_create(&thread, NULL, short_thread, NULL) == 0)
		pthread_join(thread, NULL);
	return serve(&requests);
}
