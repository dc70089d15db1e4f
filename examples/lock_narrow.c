/*
 * Eight threads look up prices and add them to one total. They lock only the addition, so their
 * lookups overlap. lock_wide.c does the same work, and holds the lock during each lookup.
 *
 *   gcc -O2 -g -pthread lock_narrow.c -o lock_narrow && ./lock_narrow [ITEMS]
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define THREADS 8

static pthread_mutex_t total_lock = PTHREAD_MUTEX_INITIALIZER;
static long total;
static long items = 150;

/* Stands for a request to a database, which answers in a millisecond. */
static long look_up_price(long item)
{
	usleep(1000);
	return item % 100;
}

static void *add_prices(void *unused)
{
	for (long item = 0; item < items; item++) {
		long price = look_up_price(item);

		pthread_mutex_lock(&total_lock);
		total += price;
		pthread_mutex_unlock(&total_lock);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	if (argc > 1)
		items = strtol(argv[1], NULL, 10);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, add_prices, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("total: %ld\n", total);
	return 0;
}
