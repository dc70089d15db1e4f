/*
 * Adds up a large array column by column. C stores an array row by row, so each step jumps
 * 16 KB ahead and misses the cache. row_sum.c does the same work in the order of memory.
 *
 *   gcc -g column_sum.c -o column_sum && ./column_sum [PASSES]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 4096

static int matrix[SIZE][SIZE];

static long sum_by_columns(void)
{
	long sum = 0;

	for (int column = 0; column < SIZE; column++) {
		for (int row = 0; row < SIZE; row++) {
			sum += matrix[row][column];
		}
	}
	return sum;
}

int main(int argc, char **argv)
{
	long passes = argc > 1 ? strtol(argv[1], NULL, 10) : 24;
	long total = 0;

	memset(matrix, 1, sizeof(matrix));
	for (long pass = 0; pass < passes; pass++) {
		/* A change before each pass keeps the compiler from reusing the last sum. */
		matrix[pass % SIZE][0]++;
		total += sum_by_columns() % 1000;
	}
	printf("checksum: %ld\n", total);
	return 0;
}
