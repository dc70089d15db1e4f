/*
 * Transposes a large matrix one output row at a time. That reads the input down its columns, so
 * every load touches another cache line, which has left the cache before its neighbours are wanted.
 * transpose_tiled.c does the same work in small squares.
 *
 *   gcc -O2 -g transpose_naive.c -o transpose_naive && ./transpose_naive [PASSES]
 */
#include <stdio.h>
#include <stdlib.h>

#define SIZE 3008

static int input[SIZE][SIZE];
static int output[SIZE][SIZE];

__attribute__((noinline)) static void transpose(void)
{
	for (int row = 0; row < SIZE; row++) {
		for (int column = 0; column < SIZE; column++) {
			output[row][column] = input[column][row];
		}
	}
}

int main(int argc, char **argv)
{
	long passes = argc > 1 ? strtol(argv[1], NULL, 10) : 8;
	long total = 0;

	for (int row = 0; row < SIZE; row++) {
		for (int column = 0; column < SIZE; column++) {
			input[row][column] = row - column;
		}
	}
	for (long pass = 0; pass < passes; pass++) {
		transpose();
		total += output[pass % SIZE][SIZE - 1];
	}
	printf("checksum: %ld\n", total);
	return 0;
}
