/*
 * Two threads on one CPU hand a byte back and forth through pipes, which is two context switches.
 * Before each hand-over a thread does a fixed amount of work. It prints its own figures as JSON.
 * Each further pair of threads is a process on the next CPU.
 * Usage: ping_pong ROUNDS SPINS [PAIRS]
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static int there[2];
static int back[2];
static long rounds;
static long spins;

static NOINLINE void work_and_send(int fd)
{
	for (volatile long spin = 0; spin < spins;)
		spin = spin + 1;
	if (write(fd, "x", 1) != 1)
		exit(1);
}

static NOINLINE void await_turn(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		exit(1);
}

static void *answer(void *unused)
{
	for (long round = 0; round < rounds; round++) {
		await_turn(there[0]);
		work_and_send(back[1]);
	}
	return unused;
}

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void take_turns(int cpu)
{
	pthread_t other;
	cpu_set_t cpus;

	if (pipe(there) != 0 || pipe(back) != 0)
		exit(1);
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	pthread_create(&other, NULL, answer, NULL);
	for (long round = 0; round < rounds; round++) {
		work_and_send(there[1]);
		await_turn(back[0]);
	}
	pthread_join(other, NULL);
}

static long switches_of(int who)
{
	struct rusage usage;

	getrusage(who, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4)
		return 2;
	rounds = strtol(argv[1], NULL, 10);
	spins = strtol(argv[2], NULL, 10);

	long pairs = argc == 4 ? strtol(argv[3], NULL, 10) : 1;
	int cpu = sched_getcpu();
	long long began_ns = now_ns();

	for (long pair = 1; pair < pairs; pair++) {
		if (fork() == 0) {
			take_turns((int)((cpu + pair) % sysconf(_SC_NPROCESSORS_ONLN)));
			return 0;
		}
	}
	take_turns(cpu);
	while (wait(NULL) > 0)
		continue;
	printf("{\"elapsed_ns\": %lld, \"switches\": %ld}\n", now_ns() - began_ns,
	       switches_of(RUSAGE_SELF) + switches_of(RUSAGE_CHILDREN));
	return 0;
}
