/*
 * Waits for a known time in a sleep, a pipe, a socket, a mutex and fsync, each in a function and a
 * thread of its own. It prints, as JSON, what each thread's own clocks and the kernel's books say.
 * Usage: known_waits FOLDER [ROUNDS]
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "burn.h"

enum {
	WAIT_MS = 60,
	WRITE_BYTES = 4 << 20
};

struct waiter {
	const char *name;
	void (*prepare)(void);
	void (*wait)(void);
	pthread_t thread;
	int tid;
	long long waited_ns;
	long long lifetime_ns;
	long long cpu_ns;
	long long delay_ns;
	long long last_delay_ns; /* since just before its last wait */
};

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t is_locked;
static sem_t was_taken;
static int pipe_ends[2];
static int socket_ends[2];
static int file;
static int rounds = 5;
static char bytes[WRITE_BYTES];

static long long read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void check(int is_well)
{
	if (!is_well) {
		perror("known_waits");
		exit(1);
	}
}

static NOINLINE void in_sleep(void)
{
	check(usleep(WAIT_MS * 1000) == 0);
}

static NOINLINE void in_pipe(void)
{
	char byte;

	check(read(pipe_ends[0], &byte, 1) == 1);
}

static NOINLINE void in_socket(void)
{
	char byte;

	check(recv(socket_ends[0], &byte, 1, 0) == 1);
}

static void await_locking(void)
{
	sem_wait(&is_locked);
}

static NOINLINE void in_mutex(void)
{
	pthread_mutex_lock(&ledger_lock);
	pthread_mutex_unlock(&ledger_lock);
	sem_post(&was_taken);
}

static void make_dirty(void)
{
	check(pwrite(file, bytes, sizeof(bytes), 0) == sizeof(bytes));
}

static NOINLINE void in_fsync(void)
{
	check(fsync(file) == 0);
}

static long long read_delay_ns(void)
{
	char text[100] = "";
	char *rest = text;
	int fd = open("/proc/thread-self/schedstat", O_RDONLY);

	check(fd >= 0 && read(fd, text, sizeof(text) - 1) > 0);
	close(fd);
	strtoll(text, &rest, 10);
	return strtoll(rest, NULL, 10);
}

/* Unlike the thread's CPU clock, a task clock also runs while a hypervisor takes the CPU. */
static long long read_on_cpu_ns(void)
{
	static __thread int task_clock = -1;
	static __thread long long before_ns;
	struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
					     .size = sizeof(attributes),
					     .config = PERF_COUNT_SW_TASK_CLOCK,
					     .exclude_kernel = 1};
	long long counted_ns = 0;

	if (task_clock < 0) {
		task_clock = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);
		before_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	}
	check(read(task_clock, &counted_ns, sizeof(counted_ns)) == sizeof(counted_ns));
	return before_ns + counted_ns;
}

struct clocks {
	long long wall_ns;
	long long cpu_ns;
	long long delay_ns;
};

/* All of one moment: it reads them again if it lost the CPU in between. */
static struct clocks read_clocks(void)
{
	for (;;) {
		struct clocks now = {.delay_ns = read_delay_ns()};

		now.cpu_ns = read_on_cpu_ns();
		now.wall_ns = read_clock(CLOCK_MONOTONIC);
		if (read_delay_ns() == now.delay_ns)
			return now;
	}
}

/* It stands still while the thread runs or is ready to. */
static long long blocked_clock(struct clocks now)
{
	return now.wall_ns - now.cpu_ns - now.delay_ns;
}

static void *run(void *argument)
{
	struct waiter *waiter = argument;
	/* Since it was made, it has only run or waited for a CPU. */
	long long began_ns = blocked_clock(read_clocks());
	struct clocks before = {0};

	waiter->tid = gettid();
	for (int round = 0; round < rounds; round++) {
		if (waiter->prepare)
			waiter->prepare();
		before = read_clocks();
		waiter->wait();
		waiter->waited_ns += blocked_clock(read_clocks()) - blocked_clock(before);
	}
	/* A life so long that the moments of its exit, which it cannot time, hardly count. */
	if (waiter->wait == in_fsync) {
		before = read_clocks();
		usleep(rounds * WAIT_MS * 1000);
	}

	struct clocks end = read_clocks();

	waiter->delay_ns = end.delay_ns;
	waiter->last_delay_ns = end.delay_ns - before.delay_ns;
	waiter->cpu_ns = end.cpu_ns;
	waiter->lifetime_ns = end.wall_ns - began_ns;
	return NULL;
}

static void release_in_turn(void)
{
	for (int round = 0; round < rounds; round++) {
		pthread_mutex_lock(&ledger_lock);
		sem_post(&is_locked);
		usleep(WAIT_MS * 1000);
		check(write(pipe_ends[1], "x", 1) == 1 && write(socket_ends[1], "x", 1) == 1);
		pthread_mutex_unlock(&ledger_lock);
		sem_wait(&was_taken);
	}
}

int main(int argc, char **argv)
{
	struct waiter waiters[] = {
		{"in_sleep", NULL, in_sleep},	    {"in_pipe", NULL, in_pipe},
		{"in_socket", NULL, in_socket},	    {"in_mutex", await_locking, in_mutex},
		{"in_fsync", make_dirty, in_fsync},
	};
	const size_t count = sizeof(waiters) / sizeof(*waiters);

	check(argc > 1 && chdir(argv[1]) == 0);
	rounds = argc > 2 ? (int)strtol(argv[2], NULL, 10) : rounds;
	file = open("known_waits.data", O_WRONLY | O_CREAT | O_EXCL, 0600);
	check(file >= 0 && unlink("known_waits.data") == 0);
	check(pipe(pipe_ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0);
	sem_init(&is_locked, 0, 0);
	sem_init(&was_taken, 0, 0);
	for (size_t i = 0; i < count; i++)
		pthread_create(&waiters[i].thread, NULL, run, &waiters[i]);
	release_in_turn();
	for (size_t i = 0; i < count; i++) {
		const struct waiter *waiter = &waiters[i];

		pthread_join(waiter->thread, NULL);
		printf("{\"name\": \"%s\", \"tid\": %d, \"waited_ns\": %lld, \"lifetime_ns\": "
		       "%lld, "
		       "\"cpu_ns\": %lld, \"delay_ns\": %lld, \"last_delay_ns\": %lld}\n",
		       waiter->name, waiter->tid, waiter->waited_ns, waiter->lifetime_ns,
		       waiter->cpu_ns, waiter->delay_ns, waiter->last_delay_ns);
	}
	return 0;
}
