// For comparing two builds: the earlier one is made by deleting the marked line.
#include "burn.h"

template <class Step> static NOINLINE void run(Step step)
{
	step();
}

// Compilers make a copy of this for its one constant argument.
static NOINLINE void cloned(long milliseconds)
{
	BURN_MS(milliseconds);
}

int main()
{
	run([] { BURN_MS(60); }); // EXTRA
	run([] { BURN_MS(30); });
	run([] { BURN_MS(120); });
	cloned(30);
}
