/* Usage: marked_phases START_MS SOLVE_MS. An unmarked start-up, and then marked work of each kind.
 */
#include <pthread.h>
#include <stdlib.h>

#include "../../include/perfboard.h"
#include "burn.h"

#define ODD_NAME "größe, \"a=b\" <b>&amp;</b>"

/* GCC would merge the functions that are alike. */
#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

APART static void start_up(long length_ms)
{
	BURN_MS(length_ms);
}

APART static void assemble(long length_ms)
{
	BURN_MS(length_ms);
}

APART static void relax(long length_ms)
{
	PERFBOARD_SCOPE("relax");

	BURN_MS(length_ms);
}

APART static void *render(void *unused)
{
	PERFBOARD_SCOPE(ODD_NAME);

	BURN_MS(15);
	return unused;
}

APART static void nap(void)
{
	PERFBOARD_SCOPE("nap");

	nanosleep(&(struct timespec){0, 30000000}, NULL);
}

int main(int argc, char **argv)
{
	pthread_t threads[2];

	if (argc != 3)
		return 2;

	long solve_ms = strtol(argv[2], NULL, 10);

	start_up(strtol(argv[1], NULL, 10));
	perfboard_begin("solve");
	assemble(solve_ms / 5);
	for (int i = 0; i < 4; i++)
		relax(solve_ms / 5);
	perfboard_end();
	nap();
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, render, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
