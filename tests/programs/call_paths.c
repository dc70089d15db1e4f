/*
 * Reaches `leaf` by two callers, and works at the bottom of a recursion 600 calls deep. With an
 * argument, `new_way` does a quarter of the work of `old_way`, in its place.
 */
#include "burn.h"

static NOINLINE void leaf(int milliseconds)
{
	BURN_MS(milliseconds);
}

static NOINLINE void old_way(void)
{
	leaf(240);
	KEEP_FRAME();
}

static NOINLINE void new_way(void)
{
	leaf(60);
	KEEP_FRAME();
}

static NOINLINE void bottom(void)
{
	leaf(40);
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
