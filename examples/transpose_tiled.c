/*
 * Transposes a large matrix in small squares. A square is one cache line wide, so each line of the
 * input is used up while it is in the cache. transpose_naive.c does the same work in whole rows.
 *
 *   gcc -O2 -g transpose_tiled.c -o transpose_tiled && ./transpose_tiled [PASSES]
 */
#include <stdio.h>
#include <stdlib.h>

#define SIZE 3008
#define TILE 16 /* divides SIZE */

static int input[SIZE][SIZE];
static int output[SIZE][SIZE];

__attribute__((noinline)) static void transpose(void)
{
	for (int top = 0; top < SIZE; top += TILE) {
		for (int left = 0; left < SIZE; left += TILE) {
			for (int row = top; row < top + TILE; row++) {
				for (int column = left; column < left + TILE; column++) {
					output[row][column] = input[column][row];
				}
			}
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
