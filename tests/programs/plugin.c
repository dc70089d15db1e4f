/* A library whose exported function is followed by a static one. NAME tells builds apart. */
#include "burn.h"

#ifndef NAME
#define NAME plugin_work
#endif

static void NAME(void);

void plugin_run(void)
{
	NAME();
	KEEP_FRAME();
}

static NOINLINE void NAME(void)
{
	BURN_MS(120);
}
