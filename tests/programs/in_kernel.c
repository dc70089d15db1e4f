/* Spends time in the kernel, reading zeros, and then 200 ms in its own code. */
#include <fcntl.h>
#include <unistd.h>

#include "burn.h"

static char zeros[1 << 20];

static NOINLINE void read_zeros(void)
{
	int fd = open("/dev/zero", O_RDONLY);

	while (clock() < CLOCKS_PER_SEC * 4 / 10 && read(fd, zeros, sizeof(zeros)) > 0)
		continue;
}

static NOINLINE void own_work(void)
{
	BURN_MS(200);
}

int main(void)
{
	read_zeros();
	own_work();
	return 0;
}
