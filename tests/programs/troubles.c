/*
 * Programs with one kind of trouble each, and some that only look troubled.
 * usage: troubles WAY [MILLISECONDS [FILE]]
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum {
	THREAD_COUNT = 4,
	PAGE_BYTES = 4096,
	FILE_BYTES = 48 << 20
};

typedef void *way(void *unused);

static double deadline_ms;
static const char *path;
static atomic_int is_done;
static pthread_mutex_t shared_lock = PTHREAD_MUTEX_INITIALIZER;

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int goes_on(void)
{
	return now_ms() < deadline_ms;
}

static void need(int holds, const char *what)
{
	if (holds)
		return;
	perror(what);
	exit(1);
}

static void run_threads(way *body, int count)
{
	pthread_t threads[4 * THREAD_COUNT];

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, body, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static NOINLINE void *compute(void *unused)
{
	while (goes_on())
		BURN_MS(2);
	return unused;
}

static void *call_kernel(void *unused)
{
	static char bytes[1 << 16];
	int source = open("/dev/urandom", O_RDONLY);

	while (goes_on())
		need(read(source, bytes, sizeof(bytes)) > 0, "read");
	return unused;
}

static NOINLINE void *nap(void *unused)
{
	while (goes_on())
		usleep(20000);
	return unused;
}

static void *sync_writes(void *unused)
{
	static char page[PAGE_BYTES];
	int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	while (goes_on())
		need(write(file, page, sizeof(page)) > 0 && fsync(file) == 0, path);
	return unused;
}

static void *write_and_compute(void *unused)
{
	static char page[PAGE_BYTES];
	int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

	while (goes_on()) {
		need(write(file, page, sizeof(page)) > 0, path);
		BURN_MS(1);
	}
	return unused;
}

/* Each request takes as long as the socket's timeout, as nothing answers. */
static void *ask_network(void *unused)
{
	struct timeval patience = {.tv_usec = 20000};
	int ends[2];
	char byte;

	need(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	while (goes_on())
		recv(ends[0], &byte, 1, 0);
	return unused;
}

static void *hold_lock(void *unused)
{
	while (goes_on()) {
		pthread_mutex_lock(&shared_lock);
		BURN_MS(2);
		pthread_mutex_unlock(&shared_lock);
	}
	return unused;
}

static void *contend(void *unused)
{
	run_threads(hold_lock, THREAD_COUNT);
	return unused;
}

static void *lock_alone(void *unused)
{
	run_threads(hold_lock, 1);
	return unused;
}

static void *crowd(void *unused)
{
	run_threads(compute, 2 * THREAD_COUNT);
	return unused;
}

static void *await_work(void *unused)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t work = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&lock);
	while (!is_done)
		pthread_cond_wait(&work, &lock);
	return unused;
}

/* One thread works, while a pool idles, some listen, some tick, and the first joins. */
static void *keep_house(void *unused)
{
	way *const idlers[] = {await_work, ask_network, nap};
	pthread_t thread;

	for (int i = 0; i < 3 * THREAD_COUNT; i++)
		pthread_create(&thread, NULL, idlers[i % 3], NULL);
	run_threads(compute, 1);
	return unused;
}

static void *await_child(void *unused)
{
	if (fork() == 0)
		return compute(unused);
	wait(NULL);
	return unused;
}

static void leave(int signal_number)
{
	(void)signal_number;
	_exit(0);
}

/* For a wait that nothing else would end, of under a second. */
static void end_at_deadline(void)
{
	signal(SIGALRM, leave);
	ualarm((useconds_t)((deadline_ms - now_ms()) * 1000), 0);
}

static void *await_pipe(void *unused)
{
	int ends[2];
	char byte;

	need(pipe(ends) == 0, "pipe");
	end_at_deadline();
	need(read(ends[0], &byte, 1) == 0, "read");
	return unused;
}

static void *await_condition(void *unused)
{
	end_at_deadline();
	return await_work(unused);
}

static void *alternate(void *unused)
{
	while (goes_on()) {
		BURN_MS(11);
		usleep(9000);
	}
	return unused;
}

static int make_uncached_file(void)
{
	static char block[1 << 20];
	int file = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);

	for (size_t size = 0; size < FILE_BYTES; size += sizeof(block))
		need(write(file, block, sizeof(block)) > 0, path);
	need(fsync(file) == 0 && posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0, path);
	return file;
}

static void *prepare_file(void *unused)
{
	close(make_uncached_file());
	return unused;
}

/* Goes over a mapped file again and again. */
static void *scan_file(void *unused)
{
	volatile char *bytes =
		mmap(NULL, FILE_BYTES, PROT_READ, MAP_SHARED, open(path, O_RDONLY), 0);

	need(bytes != MAP_FAILED, path);
	for (int pass = 0; pass < 4 || goes_on(); pass++) {
		for (size_t offset = 0; offset < FILE_BYTES; offset += PAGE_BYTES)
			(void)bytes[offset];
	}
	return unused;
}

/* Reads a file once, which needs next to no memory. */
static void *stream_file(void *unused)
{
	static char block[1 << 16];
	int file = open(path, O_RDONLY);

	while (read(file, block, sizeof(block)) > 0)
		continue;
	return nap(unused);
}

static void *hoard(void *unused)
{
	char *bytes = mmap(NULL, FILE_BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	need(bytes != MAP_FAILED, "mmap");
	nap(unused);
	memset(bytes, 1, FILE_BYTES);
	return bytes[0] ? unused : bytes;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		way *run;
	} ways[] = {
		{"compute", compute},
		{"kernel", call_kernel},
		{"sleep", nap},
		{"sync", sync_writes},
		{"network", ask_network},
		{"pipe", await_pipe},
		{"condition", await_condition},
		{"contend", contend},
		{"buffered", write_and_compute},
		{"own-lock", lock_alone},
		{"crowd", crowd},
		{"housekeeping", keep_house},
		{"parent", await_child},
		{"alternate", alternate},
		{"prepare", prepare_file},
		{"scan", scan_file},
		{"stream", stream_file},
		{"hoard", hoard},
	};

	deadline_ms = now_ms() + (argc > 2 ? strtod(argv[2], NULL) : 400);
	path = argc > 3 ? argv[3] : "";
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name) == 0)
			return ways[i].run(NULL) != NULL;
	}
	return 2;
}
