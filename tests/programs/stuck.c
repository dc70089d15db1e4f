/*
 * One thread waits for its standard input, and another for a lock that the first one holds.
 * With arguments, the second thread runs those as a program instead.
 */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "burn.h"

static pthread_mutex_t held_lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void *await_lock(void *argument)
{
	char **command = argument;

	if (command[0])
		execvp(command[0], command);
	pthread_mutex_lock(&held_lock);
	return NULL;
}

static NOINLINE int await_input(void)
{
	char byte;

	return read(STDIN_FILENO, &byte, 1) < 0;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_mutex_lock(&held_lock);
	pthread_create(&thread, NULL, await_lock, argv + 1);
	if (argc > 1)
		pthread_join(thread, NULL);
	puts("ready");
	fflush(stdout);
	return await_input();
}
