/* Keeps THREADS threads busy for MILLISECONDS of CPU time each. */
#include <pthread.h>
#include <stdlib.h>

#include "burn.h"

enum {
	THREAD_LIMIT = 1000
};

static pthread_barrier_t all_started;
static long milliseconds;

static NOINLINE void *busy(void *unused)
{
	pthread_barrier_wait(&all_started);
	BURN_MS(milliseconds);
	return unused;
}

int main(int argc, char **argv)
{
	static pthread_t threads[THREAD_LIMIT];
	long count = argc > 2 ? strtol(argv[1], NULL, 10) : 0;

	if (count < 1 || count > THREAD_LIMIT)
		return 2;
	milliseconds = strtol(argv[2], NULL, 10);
	pthread_barrier_init(&all_started, NULL, (unsigned)count);
	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, busy, NULL);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
