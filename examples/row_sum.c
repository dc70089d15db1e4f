/*
 * Adds up a large array row by row, which is how C stores it, so each step reads the next four
 * bytes. column_sum.c does the same work against the order of memory.
 *
 *   gcc -g row_sum.c -o row_sum && ./row_sum [PASSES]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 4096

static int matrix[SIZE][SIZE];

static long sum_by_rows(void)
{
	long sum = 0;

	for (int row = 0; row < SIZE; row++) {
		for (int column = 0; column < SIZE; column++) {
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
		total += sum_by_rows() % 1000;
	}
	printf("checksum: %ld\n", total);
	return 0;
}
