/* Programs of the shapes that have idle threads: wait_shapes SHAPE [MILLISECONDS]. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline, disable_tail_calls))
#else
#define APART __attribute__((noinline, optimize("no-optimize-sibling-calls")))
#endif

enum {
	POOL_SIZE = 32,
	STEPS = 10
};

static long length_ms = 300;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_jobs = PTHREAD_COND_INITIALIZER;
static int jobs;
static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;
static int pipe_ends[2];
static int socket_ends[2];
static int listener;

static void check(int is_well, const char *what)
{
	if (is_well)
		return;
	perror(what);
	exit(1);
}

static pthread_t start(void *(*run)(void *))
{
	pthread_t thread;

	check(pthread_create(&thread, NULL, run, NULL) == 0, "pthread_create");
	return thread;
}

static void start_pool(void *(*run)(void *))
{
	for (int i = 0; i < POOL_SIZE; i++)
		start(run);
}

APART static void *in_sleep(void *unused)
{
	usleep((useconds_t)length_ms * 1000);
	return unused;
}

APART static void *in_pipe(void *unused)
{
	char byte;

	check(read(pipe_ends[0], &byte, 1) == 1, "read");
	return unused;
}

APART static void *in_socket(void *unused)
{
	char byte;

	check(recv(socket_ends[0], &byte, 1, 0) == 1, "recv");
	return unused;
}

APART static void *in_mutex(void *unused)
{
	pthread_mutex_lock(&held_lock); /* the contended call */
	pthread_mutex_unlock(&held_lock);
	return unused;
}

APART static void *in_fsync(void *unused)
{
	int file = open(".", O_TMPFILE | O_WRONLY, 0600);

	check(file >= 0, "open");
	for (int i = 0; i < STEPS; i++)
		check(write(file, "entry\n", 6) == 6 && fsync(file) == 0, "fsync");
	close(file);
	return unused;
}

APART static void *in_accept(void *unused)
{
	accept(listener, NULL, NULL);
	return unused;
}

APART static void *in_epoll(void *unused)
{
	struct epoll_event event = {EPOLLIN};
	int set = epoll_create1(0);

	epoll_ctl(set, EPOLL_CTL_ADD, listener, &event);
	epoll_wait(set, &event, 1, -1);
	return unused;
}

APART static void take_job(void)
{
	pthread_mutex_lock(&queue_lock);
	while (jobs == 0)
		pthread_cond_wait(&has_jobs, &queue_lock);
	jobs--;
	pthread_mutex_unlock(&queue_lock);
}

APART static void *work(void *unused)
{
	for (;;) {
		take_job();
		usleep(2000);
	}
	return unused;
}

/* With nothing else to do, so that its waits are what the program waits for. */
APART static void *hand_out_jobs(void *unused)
{
	for (int i = 0; i < STEPS; i++) {
		struct epoll_event event;
		int set = epoll_create1(0);

		epoll_wait(set, &event, 1, (int)length_ms / STEPS);
		close(set);
		pthread_mutex_lock(&queue_lock);
		jobs++;
		pthread_cond_signal(&has_jobs);
		pthread_mutex_unlock(&queue_lock);
	}
	return unused;
}

static void run_five(void)
{
	pthread_mutex_lock(&held_lock);

	pthread_t threads[] = {start(in_pipe), start(in_socket), start(in_mutex), start(in_fsync)};

	pthread_join(start(in_sleep), NULL);
	pthread_mutex_unlock(&held_lock);
	check(write(pipe_ends[1], "", 1) == 1 && write(socket_ends[1], "", 1) == 1, "write");
	for (size_t i = 0; i < sizeof(threads) / sizeof(*threads); i++)
		pthread_join(threads[i], NULL);
}

static void open_descriptors(void)
{
	struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};

	check(pipe(pipe_ends) == 0, "pipe");
	check(socketpair(AF_UNIX, SOCK_STREAM, 0, socket_ends) == 0, "socketpair");
	listener = socket(AF_INET, SOCK_STREAM, 0);
	check(bind(listener, (struct sockaddr *)&address, sizeof(address)) == 0, "bind");
	check(listen(listener, 1) == 0, "listen");
}

int main(int argc, char **argv)
{
	const char *shape = argc > 1 ? argv[1] : "";

	length_ms = argc > 2 ? strtol(argv[2], NULL, 10) : length_ms;
	open_descriptors();
	if (strcmp(shape, "five") == 0) {
		run_five();
	} else if (strcmp(shape, "pools") == 0) {
		start_pool(work);
		start_pool(in_accept);
		start_pool(in_epoll);
		pthread_join(start(in_fsync), NULL);
		pthread_join(start(in_sleep), NULL);
	} else if (strcmp(shape, "workers") == 0) {
		start_pool(work);
		pthread_join(start(hand_out_jobs), NULL);
	} else if (strcmp(shape, "unloaded") == 0) {
		start(work);
		pthread_join(start(in_accept), NULL);
	} else if (strcmp(shape, "deadlock") == 0) {
		start_pool(work);
		pthread_mutex_lock(&held_lock);
		pthread_join(start(in_mutex), NULL);
	} else {
		pthread_join(start(in_sleep), NULL);
	}
	return 0;
}
