/*
 * Spends the given milliseconds of CPU time in vary(), and 100 in steady(). Then it exits with the
 * given status, or aborts if that is negative.
 *
 *   adjustable MILLISECONDS [STATUS]
 */
#include <stdlib.h>

#include "burn.h"

static inline __attribute__((always_inline)) void spin(long milliseconds)
{
	BURN_MS(milliseconds);
}

static NOINLINE void steady(void)
{
	spin(100);
}

static NOINLINE void vary(long milliseconds)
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
