#include "agent/perf/tracefs.h"

#include <fcntl.h>
#include <linux/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "core/base/path.h"
#include "core/base/scope.h"

/* Needs Linux 5.2. The mount ends with its last descriptor. */
static int open_in_detached_mount(const char *path)
{
	/* A service's seccomp filter may kill whoever tries to mount. */
	if (prctl(PR_GET_SECCOMP) > 0)
		return -1;

	AUTO_FD int context = (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0 || syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) != 0)
		return -1;

	AUTO_FD int root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);

	return root < 0 ? -1 : openat(root, path, O_RDONLY | O_CLOEXEC);
}

int tracefs_open(const char *path)
{
	AUTO_FREE char *mounted = path_join("/sys/kernel/tracing", path);
	int fd = open(mounted, O_RDONLY | O_CLOEXEC);

	return fd >= 0 ? fd : open_in_detached_mount(path);
}
