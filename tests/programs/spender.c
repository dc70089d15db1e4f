/*
 * Takes the steps that its arguments name, such as "sleep:200", and so uses known amounts of time,
 * memory and I/O. The step "tell" prints what it and its children have used so far, as JSON.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NS_PER_MS 1000000LL
#define BLOCK_BYTES 4096

enum {
	NAPS_OF_A_THREAD = 5,
	WRITES_OF_A_CHILD = 10
};

static long long read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

static void spin(long ms)
{
	long long end = read_clock(CLOCK_THREAD_CPUTIME_ID) + ms * NS_PER_MS;

	while (read_clock(CLOCK_THREAD_CPUTIME_ID) < end) {
		for (volatile int i = 0; i < 100000; i++)
			continue;
	}
}

static void nap(long ms)
{
	usleep((useconds_t)ms * 1000);
}

static pthread_mutex_t held = PTHREAD_MUTEX_INITIALIZER;

static void interrupt(int signal_number)
{
	(void)signal_number;
	/* NOLINTNEXTLINE(bugprone-signal-handler): the thread waits for this, or for a descriptor.
	 */
	pthread_mutex_unlock(&held);
}

/* An alarm ends each wait, so that no other thread has a part in it. 0 calls it off. */
static void set_alarm(long ms)
{
	const struct itimerval timer = {{0, 10000}, {ms / 1000, ms % 1000 * 1000}};

	sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

static void read_until_alarm(const int ends[2], long ms)
{
	char byte;

	set_alarm(ms);
	if (read(ends[0], &byte, 1) >= 0)
		abort();
	set_alarm(0);
	close(ends[0]);
	close(ends[1]);
}

static void wait_on_pipe(long ms)
{
	int ends[2];

	if (pipe(ends) == 0)
		read_until_alarm(ends, ms);
}

static void wait_on_socket(long ms)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0)
		read_until_alarm(ends, ms);
}

static void wait_on_lock(long ms)
{
	pthread_mutex_lock(&held);
	set_alarm(ms);
	pthread_mutex_lock(&held);
	set_alarm(0);
	pthread_mutex_unlock(&held);
}

static void touch(long megabytes)
{
	size_t size = (size_t)megabytes << 20;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(memory, size, MADV_NOHUGEPAGE);
	memset(memory, 1, size);
	munmap(memory, size);
}

static void write_blocks(long count)
{
	static const char block[BLOCK_BYTES];
	int fd = open("/dev/null", O_WRONLY);

	while (count-- && write(fd, block, sizeof(block)) > 0)
		continue;
	close(fd);
}

/* Maps a file in the working directory, and goes through it three times. */
static void reread(long megabytes)
{
	size_t size = (size_t)megabytes << 20;
	int fd = open(".", O_TMPFILE | O_RDWR, 0600);

	if (ftruncate(fd, (off_t)size) != 0)
		abort();

	const volatile char *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);

	for (size_t at = 0; at < 3 * size; at += BLOCK_BYTES)
		(void)bytes[at % size];
}

static void *live_briefly(void *unused)
{
	spin(1);
	for (int i = 0; i < NAPS_OF_A_THREAD; i++)
		usleep(100);
	return unused;
}

static void run_threads(long count)
{
	for (pthread_t thread; count-- && !pthread_create(&thread, NULL, live_briefly, NULL);)
		pthread_join(thread, NULL);
}

static void *await_work(void *unused)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t work = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&mutex);
	while (!pthread_cond_wait(&work, &mutex))
		continue;
	return unused;
}

static void start_pool(long count)
{
	for (pthread_t thread; count-- && !pthread_create(&thread, NULL, await_work, NULL);)
		continue;
}

static void start_child(long ms)
{
	if (fork())
		return;
	touch(1);
	write_blocks(WRITES_OF_A_CHILD);
	spin(ms);
	_exit(0);
}

static void reap(long unused)
{
	(void)unused;
	while (wait(NULL) > 0)
		continue;
}

static void run_children(long count)
{
	while (count--) {
		start_child(1);
		reap(0);
	}
}

static void ignore_children(long unused)
{
	(void)unused;
	signal(SIGCHLD, SIG_IGN);
}

static void hide(long unused)
{
	(void)unused;
	prctl(PR_SET_DUMPABLE, 0);
}

/* Says that it has come this far, and goes on when its input has a byte or ends. */
static void pause_for_input(long unused)
{
	char byte;

	(void)unused;
	if (write(STDOUT_FILENO, "paused\n", strlen("paused\n")) < 0 ||
	    read(STDIN_FILENO, &byte, 1) < 0)
		abort();
}

static long long cpu_ns(const struct rusage *usage)
{
	return (usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000 * NS_PER_MS +
	       (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

static long long queued_ns(void)
{
	char text[100] = "";
	char *second = text;
	int fd = open("/proc/thread-self/schedstat", O_RDONLY);

	if (read(fd, text, sizeof(text) - 1) > 0)
		second = strchr(text, ' ');
	close(fd);
	return strtoll(second, NULL, 10);
}

static void tell(long unused)
{
	struct rusage own;
	struct rusage children;

	(void)unused;
	getrusage(RUSAGE_SELF, &own);
	getrusage(RUSAGE_CHILDREN, &children);
	dprintf(STDOUT_FILENO,
		"{\"time_ns\": %lld, \"cpu_ns\": %lld, \"queued_ns\": %lld, \"faults\": %ld, "
		"\"voluntary\": %ld, \"peak_bytes\": %ld}\n",
		read_clock(CLOCK_MONOTONIC), cpu_ns(&own) + cpu_ns(&children), queued_ns(),
		own.ru_minflt + children.ru_minflt, own.ru_nvcsw + children.ru_nvcsw,
		own.ru_maxrss * 1024);
}

static void take_step(const char *step)
{
	static const struct {
		const char *name;
		void (*take)(long amount);
	} steps[] = {
		{"spin", spin},
		{"sleep", nap},
		{"pipe", wait_on_pipe},
		{"socket", wait_on_socket},
		{"lock", wait_on_lock},
		{"touch", touch},
		{"write", write_blocks},
		{"reread", reread},
		{"threads", run_threads},
		{"pool", start_pool},
		{"child", start_child},
		{"reap", reap},
		{"children", run_children},
		{"ignore", ignore_children},
		{"hide", hide},
		{"pause", pause_for_input},
		{"tell", tell},
	};
	size_t length = strcspn(step, ":");

	for (size_t i = 0; i < sizeof(steps) / sizeof(steps[0]); i++) {
		if (strlen(steps[i].name) == length && !strncmp(step, steps[i].name, length)) {
			steps[i].take(step[length] ? strtol(step + length + 1, NULL, 10) : 0);
			return;
		}
	}
	abort();
}

int main(int count, char **arguments)
{
	for (int i = 1; i < count; i++)
		take_step(arguments[i]);
	return 0;
}
