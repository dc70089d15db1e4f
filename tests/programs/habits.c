/*
 * Costly habits, each beside a near miss that does the same in moderation.
 *
 *   habits NAME [MILLISECONDS]
 *
 * It spends that much CPU time on the habit. A comment marks the line that is to blame.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

#define THREADS 4
#define PAGE 4096L
#define REGION (1024 * PAGE)
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

static long budget_ms = 300;
static char from[1 << 16];
static char to[1 << 16];
static volatile size_t copy_bytes = sizeof(from);

static int has_time(clockid_t clock, long limit_ms)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000 < limit_ms;
}

#define REPEAT(times)                                                                              \
	while (has_time(CLOCK_PROCESS_CPUTIME_ID, budget_ms))                                      \
		for (int turn = 0; turn < (times); turn++)

#define REPEAT_IN_THREAD(times)                                                                    \
	while (has_time(CLOCK_THREAD_CPUTIME_ID, budget_ms / THREADS))                             \
		for (int turn = 0; turn < (times); turn++)

static NOINLINE void compute(long steps)
{
	unsigned long value = 1;

	for (long i = 0; i < steps; i++) {
		value = value * 6364136223846793005UL + 1;
		KEEP(value);
	}
}

static NOINLINE void allocate(long steps)
{
	void *blocks[64] = {0};

	REPEAT(2000)
	{
		void **slot = &blocks[turn * 7 % 64];

		free(*slot), *slot = malloc(1100 + turn * 37 % 2000); /* allocates */
		KEEP(*slot);
		compute(steps);
	}
	for (int i = 0; i < 64; i++)
		free(blocks[i]);
}

static NOINLINE void copy(long steps)
{
	REPEAT(100)
	{
		memcpy(to, from, copy_bytes); /* copies */
		KEEP(to);
		compute(steps);
	}
}

static char *map_region(void)
{
	char *region = mmap(0, REGION, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(region, REGION, MADV_NOHUGEPAGE);
	return region;
}

static NOINLINE void touch(long gives_back)
{
	volatile char *region = map_region();

	REPEAT(gives_back ? 1 : 100)
	{
		for (long at = 0; at < REGION; at += PAGE)
			region[at] = 1; /* faults */
		if (gives_back)
			madvise((char *)region, REGION, MADV_DONTNEED);
	}
}

/* Touches its memory once, in a good third of its time. */
static void fill(long regions)
{
	for (long i = 0; i < regions; i++)
		memset(map_region(), 1, REGION);
	budget_ms = clock() * 2700 / CLOCKS_PER_SEC;
	REPEAT(1)
	{
		compute(200000);
	}
}

static NOINLINE void read_zeros(long bytes)
{
	int fd = open("/dev/zero", O_RDONLY);

	REPEAT(500)
	{
		KEEP(read(fd, to, bytes)); /* reads */
	}
}

static NOINLINE void write_bytes(long steps)
{
	int fd = open("/dev/null", O_WRONLY);

	REPEAT(500)
	{
		KEEP(write(fd, from, 1)); /* writes */
		compute(steps);
	}
}

static NOINLINE void ask_kernel(long steps)
{
	REPEAT(2000)
	{
		KEEP(getppid()); /* asks */
		compute(steps);
	}
}

static void in_threads(void *(*work)(void *), const long arguments[THREADS])
{
	pthread_t threads[THREADS];

	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, work, (void *)&arguments[i]);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static struct {
	_Alignas(128) pthread_mutex_t mutex;
	pthread_spinlock_t spinlock;
} locks[THREADS + 1];

static void *take_mutex(void *argument)
{
	pthread_mutex_t *mutex = &locks[*(const long *)argument].mutex;

	REPEAT_IN_THREAD(*(const long *)argument ? 20000 : 100)
	{
		pthread_mutex_lock(mutex); /* locks */
		compute(*(const long *)argument ? 1 : 20000);
		pthread_mutex_unlock(mutex);
	}
	return NULL;
}

static void *take_spinlock(void *argument)
{
	pthread_spinlock_t *spinlock = &locks[*(const long *)argument].spinlock;

	REPEAT_IN_THREAD(*(const long *)argument ? 20000 : 100)
	{
		pthread_spin_lock(spinlock); /* spins */
		compute(*(const long *)argument ? 1 : 20000);
		pthread_spin_unlock(spinlock);
	}
	return NULL;
}

/* Threads that have their own locks do little else than take them. */
static void lock_with(void *(*take)(void *), long is_shared)
{
	for (int i = 0; i <= THREADS; i++) {
		pthread_mutex_init(&locks[i].mutex, NULL);
		pthread_spin_init(&locks[i].spinlock, 0);
	}
	in_threads(take, is_shared ? (long[THREADS]){0} : (long[THREADS]){1, 2, 3, 4});
}

static void lock(long is_shared)
{
	lock_with(take_mutex, is_shared);
}

static void spin(long is_shared)
{
	lock_with(take_spinlock, is_shared);
}

static NOINLINE void *do_share(void *percent)
{
	while (has_time(CLOCK_THREAD_CPUTIME_ID, budget_ms * *(const long *)percent / 100))
		compute(200000);
	return NULL;
}

static NOINLINE void *do_other_job(void *percent)
{
	while (has_time(CLOCK_THREAD_CPUTIME_ID, budget_ms * *(const long *)percent / 100))
		compute(300000);
	return NULL;
}

static void divide(long is_even)
{
	in_threads(do_share, is_even ? (long[]){27, 23, 25, 25} : (long[]){70, 10, 10, 10});
}

static void differ(long unused)
{
	pthread_t other;

	(void)unused;
	pthread_create(&other, NULL, do_other_job, &(long){200});
	in_threads(do_share, (long[]){10, 10, 10, 10});
	pthread_join(other, NULL);
}

static void take_turns(long unused)
{
	(void)unused;
	for (long percent = 10; percent <= 90; percent += 80) {
		pthread_t thread;

		pthread_create(&thread, NULL, do_share, &percent);
		pthread_join(thread, NULL);
	}
}

static const struct {
	const char *name;
	void (*run)(long argument);
	long argument;
} habits[] = {
	{"allocates", allocate, 0}, {"allocates-seldom", allocate, 2000},
	{"copies", copy, 0},	    {"copies-seldom", copy, 50000},
	{"faults", touch, 1},	    {"keeps-pages", touch, 0},
	{"reads", read_zeros, 1},   {"reads-blocks", read_zeros, sizeof(to)},
	{"writes", write_bytes, 0}, {"writes-seldom", write_bytes, 10000},
	{"asks", ask_kernel, 0},    {"asks-seldom", ask_kernel, 10000},
	{"locks", lock, 1},	    {"locks-alone", lock, 0},
	{"spins", spin, 1},	    {"spins-alone", spin, 0},
	{"uneven", divide, 0},	    {"even", divide, 1},
	{"differs", differ, 0},	    {"takes-turns", take_turns, 0},
	{"fills", fill, 16},
};

int main(int argc, char **argv)
{
	alarm(60);
	if (argc > 2)
		budget_ms = strtol(argv[2], NULL, 10);
	for (size_t i = 0; argc > 1 && i < sizeof(habits) / sizeof(habits[0]); i++) {
		if (strcmp(argv[1], habits[i].name) == 0) {
			habits[i].run(habits[i].argument);
			return 0;
		}
	}
	fputs("There is no such habit.\n", stderr);
	return 2;
}
