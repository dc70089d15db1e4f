/*
 * Keeps the small ones of many random numbers without a branch: it stores each of them, and moves
 * on only after a small one. filter_branchy.c does the same work with an `if`.
 *
 *   gcc -O2 -g filter_branchless.c -o filter_branchless && ./filter_branchless [PASSES]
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
		kept[count] = numbers[i];
		count += numbers[i] < LIMIT;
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
