/*
 * A library to preload into Perfboard, which makes things go wrong while it runs. $MISHAPS names a
 * folder, in which a test puts files:
 *   clock      the date is off by this many seconds
 *   lost-sync  fdatasync() fails
 */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The number in the file, or zero. */
static long read_mishap(const char *name)
{
	char path[PATH_MAX];
	char text[32] = "";
	int saved_errno = errno;

	snprintf(path, sizeof(path), "%s/%s", getenv("MISHAPS"), name);

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0) {
		if (read(fd, text, sizeof(text) - 1) < 0)
			abort();
		close(fd);
	}
	errno = saved_errno;
	return strtol(text, NULL, 10);
}

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	int result = (int)syscall(SYS_clock_gettime, clock_id, tp);

	if (clock_id == CLOCK_REALTIME)
		tp->tv_sec += read_mishap("clock");
	return result;
}

int fdatasync(int fildes)
{
	if (!read_mishap("lost-sync"))
		return (int)syscall(SYS_fdatasync, fildes);
	errno = EIO;
	return -1;
}
