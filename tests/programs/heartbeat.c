/*
 * heartbeat SECONDS FILE: works a little in beat() every 20 ms, so that it has samples throughout.
 * It appends its start on CLOCK_MONOTONIC to FILE, and has a child that ignores TERM and leaves its
 * session.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static double read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

__attribute__((noinline)) static void beat(void)
{
	double until = read_clock(CLOCK_THREAD_CPUTIME_ID) + 0.002;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < until) {
		for (volatile int i = 0; i < 50000; i++)
			continue;
	}
}

int main(int argc, char **argv)
{
	double start = read_clock(CLOCK_MONOTONIC);
	FILE *starts = argc == 3 ? fopen(argv[2], "a") : NULL;

	if (!starts)
		return 2;
	fprintf(starts, "%f\n", start);
	fclose(starts);

	pid_t child = fork();

	if (child == 0) {
		signal(SIGTERM, SIG_IGN);
		setsid();
		sleep(600);
		return 0;
	}
	while (read_clock(CLOCK_MONOTONIC) < start + strtod(argv[1], NULL)) {
		beat();
		usleep(20000);
	}
	return child < 0 || kill(child, SIGKILL);
}
