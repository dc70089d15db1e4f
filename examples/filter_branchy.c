/*
 * Keeps the small ones of many random numbers. Half of them are small, in no pattern, so the CPU
 * guesses the `if` wrong about every second time. filter_branchless.c has no branch to guess.
 *
 *   gcc -O2 -g filter_branchy.c -o filter_branchy && ./filter_branchy [PASSES]
 */
#include <stdio.h>
#include <stdlib.h>

#define COUNT 1000000
#define LIMIT (RAND_MAX / 2)

static int numbers[COUNT];
static int kept[COUNT];

__attribute__((noinline)) static size_t keep_small(void)
{
	size_t count = 0;

	for (size_t i = 0; i < COUNT; i++) {
		/* A compiler may not add a store, so it has to leave this a branch. */
		if (numbers[i] < LIMIT) {
			kept[count++] = numbers[i];
		}
	}
	return count;
}

int main(int argc, char **argv)
{
	long passes = argc > 1 ? strtol(argv[1], NULL, 10) : 60;
	long total = 0;

	for (size_t i = 0; i < COUNT; i++) {
		numbers[i] = (int)random();
	}
	for (long pass = 0; pass < passes; pass++) {
		size_t count = keep_small();

		total += kept[(size_t)pass % count] % 1000;
	}
	printf("checksum: %ld\n", total);
	return 0;
}
