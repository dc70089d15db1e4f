/* Works in a thread, a forked child and an executed child, after its main thread has exited. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

/* Their times differ, or the compiler would fold them into one function. */
static NOINLINE void in_forked_child(void)
{
	BURN_MS(101);
}

static NOINLINE void after_exec(void)
{
	BURN_MS(102);
}

static NOINLINE void after_main_exits(void)
{
	BURN_MS(100);
}

static void *outlive(void *main_thread)
{
	pthread_setname_np(pthread_self(), "survivor");
	pthread_join(*(pthread_t *)main_thread, NULL);
	after_main_exits();
	return NULL;
}

int main(int argc, char **argv)
{
	static pthread_t main_thread;
	pthread_t survivor;

	if (argc > 2) {
		after_exec();
		return 0;
	}
	if (fork() == 0) {
		in_forked_child();
		execl(argv[1], argv[1], "after", "exec", NULL);
		return 1;
	}
	wait(NULL);
	main_thread = pthread_self();
	pthread_create(&survivor, NULL, outlive, &main_thread);
	pthread_exit(NULL);
}
