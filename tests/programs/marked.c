/* Marks regions in the way that its argument names, and prints what its own clocks say of them. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <perfboard.h>

#include "burn.h"

static long long clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long queued_ns(void)
{
	FILE *file = fopen("/proc/thread-self/schedstat", "r");
	char line[128] = "0 0";

	if (file && !fgets(line, sizeof(line), file))
		exit(1);
	if (file)
		fclose(file);
	return strtoll(strchr(line, ' '), NULL, 10);
}

static void timed(const char *name, void (*work)(void))
{
	long long queued = queued_ns();

	perfboard_begin(name);

	long long began = clock_ns(CLOCK_MONOTONIC);
	long long cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	work();
	cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu;

	long long wall = clock_ns(CLOCK_MONOTONIC) - began;

	perfboard_end();
	printf("{\"name\": \"%s\", \"wall_ns\": %lld, \"cpu_ns\": %lld, \"queued_ns\": %lld}\n",
	       name, wall, cpu, queued_ns() - queued);
	fflush(stdout);
}

NOINLINE static void start_up(void)
{
	BURN_MS(200);
	usleep(800000);
}

NOINLINE static void work(void)
{
	BURN_MS(300);
}

static void story(void)
{
	start_up();
	timed("work", work);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int sockets[2];
static int pipes[2];
static char byte;

static void in_sleep(void)
{
	usleep(150000);
}

static void in_lock(void)
{
	pthread_mutex_lock(&mutex);
}

static void in_socket(void)
{
	recv(sockets[0], &byte, 1, 0);
}

static void in_pipe(void)
{
	if (read(pipes[0], &byte, 1) != 1)
		exit(1);
}

static void in_code(void)
{
	BURN_MS(50);
}

static void in_faults(void)
{
	size_t page = (size_t)getpagesize();
	volatile char *memory =
		mmap(NULL, 1000 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)memory, 1000 * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < 1000; i++)
		memory[i * page] = 1;
}

struct task {
	const char *name;
	void (*work)(void);
};

static void *run_task(void *argument)
{
	const struct task *task = argument;

	timed(task->name, task->work);
	/* A thread's last wait for a CPU can be read only while it lives. */
	usleep(20000);
	return NULL;
}

static void waits(void)
{
	static struct task tasks[] = {
		{"sleep", in_sleep}, {"lock", in_lock}, {"network", in_socket}, {"pipe", in_pipe}};
	pthread_t threads[4];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0 || pipe(pipes) != 0)
		exit(1);
	pthread_mutex_lock(&mutex);
	for (int i = 0; i < 4; i++)
		pthread_create(&threads[i], NULL, run_task, &tasks[i]);
	usleep(150000);
	pthread_mutex_unlock(&mutex);
	if (write(sockets[1], "", 1) != 1 || write(pipes[1], "", 1) != 1)
		exit(1);
	for (int i = 0; i < 4; i++)
		pthread_join(threads[i], NULL);
	timed("running", in_code);
	timed("faults", in_faults);
}

/* Two threads that share one CPU each wait for it about half of the time. */
static void crowd(void)
{
	static struct task tasks[] = {{"first", in_code}, {"second", in_code}};
	pthread_t other;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);
	pthread_create(&other, NULL, run_task, &tasks[0]);
	run_task(&tasks[1]);
	pthread_join(other, NULL);
}

NOINLINE static void inner(void)
{
	BURN_MS(30);
}

NOINLINE static void outer(void)
{
	BURN_MS(30);
	timed("inner", inner);
	KEEP_FRAME();
}

static void descend(int depth)
{
	PERFBOARD_SCOPE("level");

	if (depth == 1) {
		BURN_MS(10);
		return;
	}
	descend(depth - 1);
}

static void recursion(void)
{
	descend(10);
}

static void *mark_once(void *argument)
{
	PERFBOARD_SCOPE("brief thread");
	return argument;
}

static void nesting(void)
{
	char name[32];
	pthread_t thread;

	timed("outer", outer);
	timed("recursion", recursion);
	for (int i = 0; i < 6; i++) {
		snprintf(name, sizeof(name), "größe %d", i % 2);
		perfboard_begin(name);
		memset(name, 0, sizeof(name));
		perfboard_end();
	}
	/* More than there are lanes. */
	for (int i = 0; i < 1500; i++) {
		pthread_create(&thread, NULL, mark_once, NULL);
		pthread_join(thread, NULL);
	}
}

static void brief(void)
{
	BURN_MS(5);
}

static void once(void)
{
	timed("once", brief);
}

static void family(void)
{
	perfboard_begin("parent");
	if (fork() == 0) {
		timed("child", brief);
		execl("/proc/self/exe", "marked", "once", NULL);
	}
	wait(NULL);
	/* As a daemon does. */
	for (int fd = 3; fd < 1024; fd++)
		close(fd);
	clearenv();
	once();
	perfboard_end();
}

static void mistakes(void)
{
	char name[200];

	perfboard_end();
	perfboard_begin(NULL);
	perfboard_end();
	perfboard_begin("bad \xff\033[2J");
	perfboard_end();
	memset(name, 'x', sizeof(name) - 1);
	name[sizeof(name) - 1] = '\0';
	perfboard_begin(name);
	perfboard_end();
	descend(300);
	perfboard_begin("killed");
	for (int i = 0; i < 1100; i++) {
		snprintf(name, sizeof(name), "item %d", i);
		PERFBOARD_SCOPE(name);
	}
	usleep(100000);
	raise(SIGKILL);
}

static void endless(void)
{
	perfboard_begin("endless");
	puts("ready");
	fflush(stdout);
	for (;;)
		BURN_MS(10);
}

static int pairs = 200000;

static void mark_often(void)
{
	for (int i = 0; i < pairs; i++) {
		errno = EDOM;
		perfboard_begin("pair");
		perfboard_end();
		if (errno != EDOM)
			abort();
	}
}

static void flood(void)
{
	timed("flood", mark_often);
}

/* Lets a test stop the recorder first. */
static void flood_on_cue(void)
{
	once();
	getchar();
	flood();
}

static void scribble(void)
{
	once();
	usleep(20000);
	for (size_t i = 0; perfboard_channel_1 && i < PERFBOARD_LANES; i++) {
		if (perfboard_channel_1->owners[i])
			perfboard_channel_1->lanes[i].head += 100;
	}
	once();
}

int main(int argc, char **argv)
{
	static const struct task scenes[] = {
		{"story", story},	{"waits", waits},
		{"crowd", crowd},	{"nesting", nesting},
		{"once", once},		{"family", family},
		{"mistakes", mistakes}, {"endless", endless},
		{"flood", flood},	{"flood-on-cue", flood_on_cue},
		{"scribble", scribble},
	};

	if (argc > 2)
		pairs = (int)strtol(argv[2], NULL, 10);
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (strcmp(argv[1], scenes[i].name) == 0) {
			scenes[i].work();
			return 0;
		}
	}
	return 2;
}
