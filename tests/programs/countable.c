/*
 * Does things of which the counts are known.
 *
 *   steady     faults, sleeps, changes CPUs and computes, each a fixed number of times
 *   family     thread "toucher-N" faults on N * 2000 pages; the first ends early; so does a child
 *   lingering  the same, and then the last thread stays
 *   serving    prints a line, and at SIGUSR1 does as `lingering`
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum {
	TOUCHERS = 3,
	PAGES = 2000,
	SLEEPS = 3000,
	MOVES = 400
};

static int lingers;

static void touch(size_t pages)
{
	size_t page_bytes = (size_t)getpagesize();
	char *memory = mmap(NULL, pages * page_bytes, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, pages * page_bytes, MADV_NOHUGEPAGE);
	for (size_t page = 0; page < pages; page++)
		memory[page * page_bytes] = 1;
	munmap(memory, pages * page_bytes);
}

static void move_about(void)
{
	cpu_set_t allowed;
	int moves = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; moves < MOVES; cpu = (cpu + 1) % CPU_SETSIZE) {
		cpu_set_t one;

		if (!CPU_ISSET(cpu, &allowed))
			continue;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
		moves++;
	}
}

static void be_steady(void)
{
	struct timespec used;

	move_about();
	touch(5 * PAGES);
	for (int i = 0; i < SLEEPS; i++)
		usleep(1);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	BURN_MS(400 - used.tv_nsec / 1000000);
}

static void *be_toucher(void *argument)
{
	size_t number = (size_t)argument;
	char name[16];

	snprintf(name, sizeof(name), "toucher-%zu", number);
	pthread_setname_np(pthread_self(), name);
	touch(number * PAGES);
	/* Long enough to be seen on a busy machine. */
	usleep(100000 * number);
	while (lingers && number == TOUCHERS)
		pause();
	return NULL;
}

static void raise_family(void)
{
	pthread_t threads[TOUCHERS];

	if (fork() == 0) {
		pthread_setname_np(pthread_self(), "child");
		touch(4 * PAGES);
		usleep(100000);
		_exit(0);
	}
	for (size_t i = 0; i < TOUCHERS; i++)
		pthread_create(&threads[i], NULL, be_toucher, (void *)(i + 1)); // NOLINT
	wait(NULL);
	for (size_t i = 0; i < TOUCHERS; i++)
		pthread_join(threads[i], NULL);
}

static void wait_for_order(void)
{
	sigset_t signals;
	int number;

	sigemptyset(&signals);
	sigaddset(&signals, SIGUSR1);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	puts("ready");
	fflush(stdout);
	sigwait(&signals, &number);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";

	if (strcmp(mode, "steady") == 0) {
		be_steady();
		return 0;
	}
	if (strcmp(mode, "serving") == 0)
		wait_for_order();
	lingers = strcmp(mode, "family") != 0;
	raise_family();
	return 0;
}
