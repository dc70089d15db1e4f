/* Prints the nanoseconds that a begin and its end add to a round of so many spins. */
#include <perfboard.h>
#include <stdio.h>
#include <time.h>

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void spin(long spins)
{
	for (long i = 0; i < spins; i++)
		__asm__ volatile("");
	__asm__ volatile("" ::: "memory");
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
	long spins = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	double began = now_ns();

	for (long i = 0; i < rounds; i++)
		spin(spins);

	double bare = now_ns() - began;

	began = now_ns();
	for (long i = 0; i < rounds; i++) {
		perfboard_begin("round");
		spin(spins);
		perfboard_end();
	}
	printf("%g\n", (now_ns() - began - bare) / (double)rounds);
	return 0;
}
