/* Its hot code is inlined twice over, from a header. */
#include "inlined.h"

static inline __attribute__((always_inline)) void inlined_middle(void)
{
	inlined_leaf(); /* calls the leaf */
}

static NOINLINE void outer(void)
{
	inlined_middle(); /* calls the middle */
}

int main(void)
{
	outer();
	return 0;
}
