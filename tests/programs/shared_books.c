/*
 * Four clerks sleep while they hold one lock, which they take in two places. A pool of threads
 * waits for work that never comes. The arguments are the microseconds of each hold, and the pool's
 * size.
 */
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define CLERKS 4
#define ENTRIES 10

static pthread_mutex_t books_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
static useconds_t hold_us;

__attribute__((noinline)) static void post_entry(void)
{
	pthread_mutex_lock(&books_lock); /* to post */
	usleep(hold_us);
	pthread_mutex_unlock(&books_lock);
}

__attribute__((noinline)) static void audit_books(void)
{
	pthread_mutex_lock(&books_lock); /* to audit */
	usleep(hold_us / 2);
	pthread_mutex_unlock(&books_lock);
}

static void *clerk(void *unused)
{
	for (int i = 0; i < ENTRIES; i++) {
		if (i % 4 == 3)
			audit_books();
		else
			post_entry();
		/* Without a pause, the same clerk would take the lock again at once. */
		usleep(200);
	}
	return unused;
}

static void *await_work(void *unused)
{
	pthread_mutex_lock(&pool_lock);
	for (;;)
		pthread_cond_wait(&work_arrived, &pool_lock);
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t clerks[CLERKS];
	pthread_t idler;

	if (argc != 3)
		return 2;
	hold_us = (useconds_t)strtoul(argv[1], NULL, 10);
	for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
		pthread_create(&idler, NULL, await_work, NULL);
	for (int i = 0; i < CLERKS; i++)
		pthread_create(&clerks[i], NULL, clerk, NULL);
	for (int i = 0; i < CLERKS; i++)
		pthread_join(clerks[i], NULL);
	return 0;
}
