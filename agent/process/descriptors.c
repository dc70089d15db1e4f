#include "agent/process/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/resource.h>

static bool is_listed(const struct descriptor_list *list, int fd)
{
	VECTOR_EACH(item, list) {
		if (*item == fd)
			return true;
	}
	return false;
}

/* close_range() needs Linux 5.9. */
void descriptors_close_except(const struct descriptor_list *kept)
{
	DIR *open_files = opendir("/proc/self/fd");

	if (!open_files)
		return;
	for (const struct dirent *entry; (entry = readdir(open_files));) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDERR_FILENO && fd != dirfd(open_files) && !is_listed(kept, fd))
			close(fd);
	}
	closedir(open_files);
}

void descriptors_fill_standard_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR);
	while (fd >= 0 && fd <= STDERR_FILENO);
	fd_close(&fd);
}

void descriptors_raise_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
