/* walks CASE [MS [starved]]: loops that move through memory in known ways. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

enum {
	SIDE = 2048,
	TILE = 32,
	SPARSE_LINES = 256,
	RECORDS = 1 << 17,
};

struct record {
	long key;
	char rest[120];
};

static int input[SIDE][SIDE];
static int output[SIDE][SIDE];
static struct record records[RECORDS];
static volatile long sink;

NOINLINE static void by_columns(void)
{
	long sum = 0;

	for (int column = 0; column < 64; column++) {
		for (int row = 0; row < SIDE; row++)
			sum += input[row][column]; /* down a column */
	}
	sink = sum;
}

NOINLINE static void by_rows(void)
{
	long sum = 0;

	for (int row = 0; row < SIDE; row++) {
		for (int column = 0; column < SIDE; column++)
			sum += input[row][column]; /* along a row */
	}
	sink = sum;
}

/* Its stride is not known to the compiler, and is that of the stores. */
NOINLINE static void scatter(int *to, const int *from, long side)
{
	for (long row = 0; row < 64; row++) {
		for (long column = 0; column < side; column++)
			to[column * side + row] = from[row * side + column]; /* the naive copy */
	}
}

NOINLINE static void in_tiles(void)
{
	for (int top = 0; top < 8 * TILE; top += TILE) {
		for (int left = 0; left < SIDE; left += TILE) {
			for (int row = top; row < top + TILE; row++) {
				for (int column = left; column < left + TILE; column++)
					output[row][column] = input[column][row];
			}
		}
	}
}

NOINLINE static void within_l1(const volatile int *data)
{
	long sum = 0;

	for (int round = 0; round < 1000; round++) {
		for (size_t line = 0; line < SPARSE_LINES; line++)
			sum += data[line * 16];
	}
	sink = sum;
}

NOINLINE static void by_key(void)
{
	long sum = 0;

	for (int i = 0; i < RECORDS; i++)
		sum += records[i].key; /* one field */
	sink = sum;
}

NOINLINE static void at_random(void)
{
	unsigned state = 1;
	long sum = 0;

	for (int i = 0; i < 100000; i++) {
		state = state * 1103515245 + 12345;
		sum += records[state >> 15].key;
	}
	sink = sum;
}

static long cpu_ms(void)
{
	return clock() / (CLOCKS_PER_SEC / 1000);
}

/* Leaves the program a twentieth of the time, as a crowded CPU would. */
static void starve(int number)
{
	(void)number;
	poll(NULL, 0, 30);
	ualarm(1500, 0); // NOLINT(bugprone-signal-handler,cert-sig30-c): only a system call
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	memset(input, argc, sizeof(input));
	memset(output, argc, sizeof(output));
	memset(records, argc, sizeof(records));
	sink = SIDE;
	if (argc > 3) {
		signal(SIGALRM, starve);
		raise(SIGALRM);
	}

	long side = sink;

	for (long end_ms = cpu_ms() + (argc > 2 ? strtol(argv[2], NULL, 10) : 400);
	     cpu_ms() < end_ms;) {
		KEEP_FRAME();
		if (strcmp(name, "columns") == 0)
			by_columns();
		else if (strcmp(name, "rows") == 0)
			by_rows();
		else if (strcmp(name, "transpose") == 0)
			scatter(output[0], input[0], side);
		else if (strcmp(name, "tiles") == 0)
			in_tiles();
		else if (strcmp(name, "l1") == 0)
			within_l1(input[0]);
		else if (strcmp(name, "structs") == 0)
			by_key();
		else
			at_random();
	}
	return output[argc][argc] == -1;
}
