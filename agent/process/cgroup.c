#include "agent/process/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "core/base/text.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

struct error *cgroup_open(const char *name, int *out)
{
	/* Where version 1 has the perf_event controller, version 2 does not. */
	static const char *const mounts[] = {CGROUP_ROOT "/perf_event/", CGROUP_ROOT "/unified/",
					     CGROUP_ROOT "/"};
	bool is_path = text_starts_with(name, CGROUP_ROOT);

	for (size_t i = 0; i < ARRAY_LENGTH(mounts); i++) {
		AUTO_FREE char *joined = text_format("%s%s", is_path ? "" : mounts[i], name);
		AUTO_FREE char *path = path_normalize(joined);
		AUTO_FD int fd = text_starts_with(path, CGROUP_ROOT)
					 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
					 : -1;

		if (fd >= 0 && faccessat(fd, "cgroup.procs", F_OK, 0) == 0) {
			*out = fd_take(&fd);
			return NULL;
		}
	}
	return error_create(ERROR_INVALID,
			    "Give its name as /proc/PID/cgroup or systemd-cgls shows it.",
			    "There is no cgroup %s", name);
}

static int64_t stat_microseconds_ns(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoll(line + strlen(key), NULL, 10) * NS_PER_US : 0;
}

struct cpu_times cgroup_times(int fd)
{
	AUTO_FREE char *path = text_format("/proc/self/fd/%d/cpu.stat", fd);
	AUTO_FREE char *text = file_read_setting(path);

	return (struct cpu_times){stat_microseconds_ns(text, "\nuser_usec "),
				  stat_microseconds_ns(text, "\nsystem_usec ")};
}

static void list_own_processes(const char *folder, struct number_list *pids)
{
	AUTO_FREE char *path = path_join(folder, "cgroup.procs");
	AUTO(buffer) struct buffer text = {0};

	error_destroy(file_read(path, SIZE_MAX, &text));
	number_list_append_ids(text.bytes, pids);
}

static void list_subfolders(const char *folder, struct text_list *folders)
{
	DIR *entries = opendir(folder);

	if (!entries)
		return;
	for (const struct dirent *entry; (entry = readdir(entries));) {
		if (entry->d_type == DT_DIR && !text_equals(entry->d_name, ".") &&
		    !text_equals(entry->d_name, ".."))
			text_list_adopt(folders, path_join(folder, entry->d_name));
	}
	closedir(entries);
}

void cgroup_list_processes(int fd, struct number_list *pids)
{
	AUTO(text_list) struct text_list folders = {0};

	text_list_adopt(&folders, text_format("/proc/self/fd/%d", fd));
	for (size_t i = 0; i < folders.count; i++) {
		list_own_processes(folders.items[i], pids);
		list_subfolders(folders.items[i], &folders);
	}
}

/* Below this process's own cgroup v2, so that its limits go on holding. NULL if there is none. */
static char *cgroup_path(pid_t supervisor)
{
	AUTO_FREE char *groups = file_read_setting("/proc/self/cgroup");
	AUTO_FREE char *lines = text_format("\n%s", groups ? groups : "");
	const char *own = strstr(lines, "\n0::");
	bool is_hybrid = access(CGROUP_ROOT "/cgroup.controllers", F_OK) != 0;

	if (!own)
		return NULL;
	own += strlen("\n0::");
	return text_format(CGROUP_ROOT "%s%.*s/perfboard-%d", is_hybrid ? "/unified" : "",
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
