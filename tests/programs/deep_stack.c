/* Works at the bottom of stacks about 100 frames deep, along 256 different paths, ROUNDS times. */
#include <stdlib.h>

#include "burn.h"

static volatile unsigned sink;

static NOINLINE void mix(unsigned value)
{
	for (int i = 0; i < 20000; i++)
		value = value * 1664525 + 1013904223 + (value >> 13);
	sink = value;
}

static NOINLINE void descend(unsigned path, int depth);

static NOINLINE void turn_left(unsigned path, int depth)
{
	volatile char notes[96];

	notes[0] = (char)depth;
	descend(path, depth - 1);
	sink += notes[0];
}

static NOINLINE void turn_right(unsigned path, int depth)
{
	descend(path, depth - 1);
	sink ^= path;
}

static NOINLINE void descend(unsigned path, int depth)
{
	if (depth == 0)
		mix(path);
	else if (path >> (depth % 8) & 1)
		turn_left(path, depth);
	else
		turn_right(path, depth);
	KEEP_FRAME();
}

int main(int argc, char **argv)
{
	long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 60000;

	for (long round = 0; round < rounds; round++)
		descend((unsigned)round * 37, 50);
	return 0;
}
