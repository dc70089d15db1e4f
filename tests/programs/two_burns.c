/* Burns 600 ms in one function and then 300 ms in another, or a percentage of that. */
#include <stdlib.h>

#include "burn.h"

static NOINLINE void burn_long(long percent)
{
	BURN_MS(6 * percent);
}

static NOINLINE void burn_short(long percent)
{
	BURN_MS(3 * percent);
}

static NOINLINE void middle(long percent)
{
	burn_short(percent);
	KEEP_FRAME();
}

int main(int argc, char **argv)
{
	long percent = argc > 1 ? strtol(argv[1], NULL, 10) : 100;

	burn_long(percent);
	middle(percent);
	return 0;
}
