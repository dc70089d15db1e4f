/*
 * interrupted BYTES: spins for a second with that much more on its stack, and prints the share of
 * the time in which it did not run.
 */
#include <alloca.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SPIN_NS 1000000000L
#define SHORTEST_GAP_NS 500

static long now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

__attribute__((noinline)) static double spin(void)
{
	long start_ns = now_ns();
	long lost_ns = 0;

	for (long last_ns = start_ns; last_ns - start_ns < SPIN_NS;) {
		long gap_ns = now_ns() - last_ns;

		if (gap_ns >= SHORTEST_GAP_NS)
			lost_ns += gap_ns;
		last_ns += gap_ns;
	}
	return (double)lost_ns / SPIN_NS;
}

int main(int argc, char **argv)
{
	size_t size = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	volatile char *padding = alloca(size + 1);

	for (size_t i = 0; i <= size; i++)
		padding[i] = 0;
	printf("%f\n", spin());
	return padding[0];
}
