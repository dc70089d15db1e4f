/*
 * Has text that could pass for markup, a formula or a terminal's command in all that a profiler
 * shows: a symbol, a thread's and a region's name, its output and this source.
 * </script><img src=x onerror=alert(1)>
 */
#define _GNU_SOURCE
#include <perfboard.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define ODD "=<img src=x onerror=alert(1)>'\"\x1b[31m\x07\r\xc2\x9b\xff</script>"

/* The test renames this symbol, and adds to this line what a source file cannot hold here. */
__attribute__((noinline)) void odd_function(void)
{
	for (volatile int i = 0; i < 100000; i++) /* "'><img src=x onerror=alert(1)> ODD BYTES */
		continue;
}

int main(void)
{
	PERFBOARD_SCOPE(ODD);

	prctl(PR_SET_NAME, "=<img src>\x1b[m\xff");
	puts(ODD);
	for (int round = 0; clock() < CLOCKS_PER_SEC / 4; round++) {
		odd_function();
		if (round % 16 == 0)
			usleep(2000);
	}
	return 0;
}
