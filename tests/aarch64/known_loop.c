/* known_loop MILLIONS: runs that many million instructions, three quarters of them in `major`. */
#include <stdlib.h>

/* Two instructions a turn. */
#define RUN(instructions)                                                                          \
	do {                                                                                       \
		long turns_ = (instructions) / 2;                                                  \
		__asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(turns_) : : "cc");           \
	} while (0)

static __attribute__((noinline)) void major(long instructions)
{
	RUN(instructions / 4 * 3);
}

static __attribute__((noinline)) void minor(long instructions)
{
	RUN(instructions / 4);
}

int main(int argc, char **argv)
{
	long instructions = argc > 1 ? strtol(argv[1], NULL, 10) * 1000000 : 4;

	major(instructions);
	minor(instructions);
	return 0;
}
