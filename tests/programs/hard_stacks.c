/* Stacks that unwinders get wrong. The first argument chooses one. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "burn.h"

static NOINLINE void leaf(void)
{
	BURN_MS(120);
}

static NOINLINE void recurse(int depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		leaf();
	KEEP_FRAME();
}

static NOINLINE void large_frame(size_t size, size_t used)
{
	volatile char *room = __builtin_alloca(size);

	for (size_t i = 0; i < used; i++)
		room[i] = 1;
	leaf();
	KEEP_FRAME();
}

static NOINLINE void aligned_frame(size_t size)
{
	volatile char aligned[64] __attribute__((aligned(64)));
	volatile char *room = __builtin_alloca(size);

	aligned[0] = room[0] = 1;
	leaf();
	room[0] = aligned[0];
}

static volatile sig_atomic_t was_signalled;

static void on_signal(int number)
{
	leaf(); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
	was_signalled = number;
}

static NOINLINE void interrupted(void)
{
	signal(SIGALRM, on_signal);
	ualarm(1000, 0);
	while (!was_signalled)
		continue;
}

static NOINLINE __attribute__((noreturn)) void never_returns(void)
{
	leaf();
	_exit(0);
}

static NOINLINE void ends_in_call(void)
{
	never_returns();
}

static NOINLINE void read_clock(void)
{
	struct timespec now;

	for (int i = 0; i < 4000000; i++)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

static void leave(int number)
{
	_exit(number != SIGVTALRM);
}

#ifdef __aarch64__
/* The linker sends a branch through the stub, which starts with `adrp` and `ldr` for its slot. */
static void short_circuit_stub(void)
{
	const int *branch;

	__asm__("adr %0, 1f; b 2f; 1: b getppid; 2:" : "=r"(branch));

	const int *stub = branch + (*branch << 6 >> 6);
	long pages = (stub[0] << 8 >> 13) * 4L + (stub[0] >> 29 & 3);
	const char *page = (const char *)stub - (unsigned long)stub % 4096 + pages * 4096;

	((const int **)page)[stub[1] >> 10 & 0xfff] = stub;
}
#else
static void short_circuit_stub(void)
{
	unsigned char *stub;
	int displacement;

	__asm__("lea getppid@PLT(%%rip), %0" : "=r"(stub));

	unsigned char *jump = memmem(stub, 16, "\xff\x25", 2);

	memcpy(&displacement, jump + 2, sizeof(displacement));
	memcpy(jump + 6 + displacement, &stub, sizeof(stub));
}
#endif

/* Some CPUs are never interrupted in so short a stub, so this one is made to jump to itself. */
static NOINLINE void call_through_plt(void)
{
	short_circuit_stub();
	signal(SIGVTALRM, leave);
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 100000}, NULL);
	getppid();
	KEEP_FRAME();
}

int main(int argc, char **argv)
{
	size_t number = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;

	if (strcmp(argv[1], "recursion") == 0)
		recurse((int)number);
	else if (strcmp(argv[1], "frame") == 0)
		large_frame(number, number);
	else if (strcmp(argv[1], "unused-frame") == 0)
		large_frame(number, 1);
	else if (strcmp(argv[1], "aligned") == 0)
		aligned_frame(number);
	else if (strcmp(argv[1], "signal") == 0)
		interrupted();
	else if (strcmp(argv[1], "vdso") == 0)
		read_clock();
	else if (strcmp(argv[1], "plt") == 0)
		call_through_plt();
	else
		ends_in_call();
	return 0;
}
