/*
 * Spends the given milliseconds of CPU time in vary(), and 100 in steady(). Then it exits with the
 * given status, or aborts if that is negative.
 *
 *   adjustable MILLISECONDS [STATUS]
 */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void spin(long milliseconds)
{
	clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

	while (clock() < end) {
		for (unsigned long i = 0; i < 500000; i++)
			sink += i;
	}
}

static __attribute__((noinline)) void steady(void)
{
	spin(100);
}

static __attribute__((noinline)) void vary(long milliseconds)
{
	spin(milliseconds);
}

int main(int argc, char **argv)
{
	int status = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;

	steady();
	vary(argc > 1 ? strtol(argv[1], NULL, 10) : 0);
	if (status < 0)
		abort();
	return status;
}
