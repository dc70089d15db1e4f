/* known_faults PAGES [ROUNDS]: each marked line takes a known number of page faults a round. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

enum {
	NAPS = 20
};

static size_t page_bytes;

static NOINLINE void touch_twice(volatile char *first, volatile char *second, size_t pages)
{
	for (size_t i = 0; i < pages; i++) {
		first[i * page_bytes] = 1;	/* PAGES faults */
		first[i * page_bytes + 1] = 2;	/* no fault */
		second[2 * i * page_bytes] = 3; /* as many */
	}
}

static NOINLINE void touch_thrice(volatile char *memory, size_t pages)
{
	for (size_t i = 0; i < 3 * pages; i++)
		memory[i * page_bytes] = 1; /* three times as many */
}

static NOINLINE void compute(void)
{
	BURN_MS(60);
}

static NOINLINE void nap(void)
{
	for (int i = 0; i < NAPS; i++)
		usleep(1000);
}

static NOINLINE void play_round(size_t pages)
{
	size_t bytes = pages * page_bytes;
	char *memory =
		mmap(NULL, 6 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		exit(1);
	madvise(memory, 6 * bytes, MADV_NOHUGEPAGE);
	touch_twice(memory, memory + bytes, pages);
	touch_thrice(memory + 3 * bytes, pages);
	munmap(memory, 6 * bytes);
	KEEP_FRAME();
}

int main(int argc, char **argv)
{
	size_t pages = argc > 1 ? strtoul(argv[1], NULL, 10) : 10;
	long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 1;

	page_bytes = (size_t)getpagesize();
	for (long round = 0; round < rounds; round++)
		play_round(pages);
	compute();
	nap();
	return 0;
}
