/* Work whose loads, stores and misses are known, and several ways to end after it. */
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIDE 1024
#define STORES 100000

extern char **environ;

static int matrix[SIDE][SIDE];
static int histogram[1 << 18];
static int marks[1 << 18];
static volatile int sink;

static inline int element(int row, int column)
{
	return ((volatile int *)matrix[row])[column]; /* the load that misses */
}

__attribute__((noinline)) static void walk_columns(void)
{
	int sum = 0;

	for (int column = 0; column < SIDE; column++) {
		for (int row = 0; row < SIDE; row++)
			sum += element(row, column);
	}
	sink = sum;
}

__attribute__((noinline)) static void count_randomly(void)
{
	unsigned state = 1;

	for (int i = 0; i < 4 * STORES; i++) {
		state = state * 1103515245 + 12345;
		histogram[state >> 14]++;
		((volatile int *)marks)[state >> 14] = i;
		if (state >> 31) /* the branch that is guessed wrongly */
			sink = i;
	}
}

#ifdef __aarch64__
#define JUMP "b"
#else
#define JUMP "jmp"
#endif

/* Without this, all misses of instructions are the start-up's, and vary with the environment. */
__attribute__((noinline)) static void outgrow_instruction_cache(void)
{
	for (int i = 0; i < 10; i++)
		__asm__ volatile(".rept 1536\n" JUMP " 1f\n.balign 64\n1:\n.endr");
}

// NOLINTBEGIN(bugprone-macro-parentheses): it defines a function.
#define DEFINE_STORES(name)                                                                        \
	__attribute__((noinline)) static void *name(void *unused)                                  \
	{                                                                                          \
		for (int i = 0; i < STORES; i++)                                                   \
			sink = i + __LINE__;                                                       \
		return unused;                                                                     \
	}
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_STORES(at_first)
DEFINE_STORES(in_thread)
DEFINE_STORES(in_child)
DEFINE_STORES(before_exec)

static void raise_family(char *self)
{
	char *again[] = {self, "exit", NULL};
	pthread_t thread;
	pid_t spawned = 0;

	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	if (fork() == 0)
		_exit(in_child(NULL) != NULL);
	wait(NULL);
	posix_spawn(&spawned, self, NULL, NULL, again, environ);
	wait(NULL);
	before_exec(NULL);
	execv(self, again);
}

static void wait_for_ever(int is_stubborn)
{
	sigset_t all;

	sigfillset(&all);
	if (is_stubborn)
		sigprocmask(SIG_BLOCK, &all, NULL);
	puts("waiting");
	fflush(stdout);
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	const char *way = argc > 1 ? argv[1] : "";

	at_first(NULL);
	if (strcmp(way, "exit") == 0)
		return 7;
	if (strcmp(way, "family") == 0)
		raise_family(argv[0]);
	if (strcmp(way, "patient") == 0 || strcmp(way, "stubborn") == 0)
		wait_for_ever(way[0] == 's');
	if (strcmp(way, "crash") == 0)
		raise(SIGSEGV);
#ifdef __x86_64__
	if (strcmp(way, "avx512") == 0)
		__asm__ volatile("vpxord %zmm0, %zmm0, %zmm0");
#endif
	walk_columns();
	count_randomly();
	outgrow_instruction_cache();
	puts("out");
	fputs("err\n", stderr);
	return 0;
}
