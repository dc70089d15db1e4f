/*
 * Reaches `leaf` by two callers, and works at the bottom of a recursion 600 calls deep. With an
 * argument, `new_way` does a quarter of the work of `old_way`, in its place.
 */
#include "burn.h"

static volatile unsigned sink;

static NOINLINE void leaf(int millions)
{
	for (long i = 0; i < millions * 1000000L; i++)
		sink = sink * 3 + 1;
}

static NOINLINE void old_way(void)
{
	leaf(120);
	KEEP_FRAME();
}

static NOINLINE void new_way(void)
{
	leaf(30);
	KEEP_FRAME();
}

static NOINLINE void bottom(void)
{
	leaf(15);
	KEEP_FRAME();
}

static NOINLINE void recurse(int depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		bottom();
	KEEP_FRAME();
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1)
		new_way();
	else
		old_way();
	recurse(600);
	return 0;
}
