/*
 * Four threads hash numbers into sums of their own, and take the lock once to add those to the
 * total. So they work side by side. lock_each.c does the same work with the lock held throughout.
 *
 *   gcc -O2 -g -pthread lock_once.c -o lock_once && ./lock_once [STEPS]
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 4

static pthread_mutex_t total_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long total;
static unsigned long steps = 4000;

static unsigned long hash(unsigned long value)
{
	for (int round = 0; round < 30000; round++)
		value = (value ^ value >> 29) * 0x9e3779b97f4a7c15 + 1;
	return value;
}

static void *add_hashes(void *unused)
{
	unsigned long sum = 0;

	for (unsigned long step = 0; step < steps; step++)
		sum += hash(step);

	pthread_mutex_lock(&total_lock);
	total += sum;
	pthread_mutex_unlock(&total_lock);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	if (argc > 1)
		steps = strtoul(argv[1], NULL, 10);
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, add_hashes, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	printf("checksum: %lu\n", total);
	return 0;
}
