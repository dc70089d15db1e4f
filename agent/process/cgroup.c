#include "agent/process/cgroup.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/text.h"

/* Below this process's own cgroup v2, so that its limits go on holding. NULL if there is none. */
static char *cgroup_path(pid_t supervisor)
{
	AUTO_FREE char *groups = file_read_setting("/proc/self/cgroup");
	AUTO_FREE char *lines = text_format("\n%s", groups ? groups : "");
	const char *own = strstr(lines, "\n0::");
	bool is_hybrid = access("/sys/fs/cgroup/cgroup.controllers", F_OK) != 0;

	if (!own)
		return NULL;
	own += strlen("\n0::");
	return text_format("/sys/fs/cgroup%s%.*s/perfboard-%d", is_hybrid ? "/unified" : "",
			   (int)strcspn(own, "\n"), own, supervisor);
}

static bool write_control(const char *cgroup, const char *name, int value)
{
	AUTO_FREE char *path = text_format("%s/%s", cgroup, name);
	AUTO_FREE char *text = text_format("%d", value);
	AUTO_FD int fd = open(path, O_WRONLY | O_CLOEXEC);

	return file_write_all(fd, text, strlen(text));
}

void cgroup_enclose(pid_t supervisor, pid_t program)
{
	AUTO_FREE char *path = cgroup_path(supervisor);

	if (path && mkdir(path, 0755) == 0 && !write_control(path, "cgroup.procs", program))
		rmdir(path);
}

void cgroup_kill(pid_t supervisor)
{
	AUTO_FREE char *path = cgroup_path(supervisor);

	if (path)
		write_control(path, "cgroup.kill", 1);
}

void cgroup_remove(pid_t supervisor)
{
	AUTO_FREE char *path = cgroup_path(supervisor);

	if (path)
		rmdir(path);
}
