#include "agent/remote/state_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/path.h"

#define ROOT_FOLDER "/var/lib/perfboard-agent"
#define LOCK_NAME "agent.lock"
#define OTHER_FOLDER_REMEDY "Give --state a folder that only this account can write to."

struct error *state_folder_default(char **out)
{
	const char *state_home = getenv("XDG_STATE_HOME");
	const char *home = getenv("HOME");

	if (geteuid() == 0)
		*out = text_copy(ROOT_FOLDER);
	else if (state_home && state_home[0] == '/')
		*out = path_join(state_home, "perfboard-agent");
	else if (home && home[0])
		*out = path_join(home, ".local/state/perfboard-agent");
	else
		return error_create(ERROR_INVALID, OTHER_FOLDER_REMEDY,
				    "There is no default state folder, since HOME is not set");
	return NULL;
}

static bool holds_only_ours(const struct text_list *names)
{
	static const char *const ours[] = {STATE_IDENTITY, STATE_JOINING, STATE_SPOOL, LOCK_NAME};

	VECTOR_EACH(name, names) {
		if (text_index(*name, ours, ARRAY_LENGTH(ours)) < 0)
			return false;
	}
	return true;
}

/* Whoever can write to the folder can give the agent another server, and so run programs. */
static struct error *make_private(const char *folder)
{
	AUTO(text_list) struct text_list names = {0};
	struct stat status;

	if (stat(folder, &status) == 0 && status.st_uid != geteuid())
		return error_create(
			ERROR_FORBIDDEN,
			"Run the agent as that account, or give --state another folder.",
			"%s belongs to another account (uid %u)", folder, status.st_uid);
	TRY(error_with_remedy(file_list_directory(folder, &names), OTHER_FOLDER_REMEDY));
	/* A folder that holds other things keeps its mode; what we put there is private anyway. */
	if (holds_only_ours(&names) && !(status.st_mode & S_ISVTX) && chmod(folder, 0700) == 0)
		return NULL;
	if (status.st_mode & (S_IWGRP | S_IWOTH))
		return error_create(ERROR_FORBIDDEN, OTHER_FOLDER_REMEDY,
				    "Other accounts can write to %s", folder);
	return NULL;
}

/* The system's unit that a process belongs to, or NULL. */
static char *service_of(pid_t pid)
{
	static const char slice[] = ":/system.slice/";
	AUTO_FREE char *path = text_format("/proc/%d/cgroup", pid);
	AUTO_FREE char *groups = file_read_setting(path);
	const char *found = groups ? strstr(groups, slice) : NULL;

	if (!found || !strstr(found, "perfboard"))
		return NULL;
	found += strlen(slice);
	return text_format("%.*s", (int)strcspn(found, "/\n"), found);
}

static struct error *in_use(const char *folder, int lock_fd)
{
	struct flock holder = {.l_type = F_WRLCK};

	fcntl(lock_fd, F_GETLK, &holder);

	AUTO_FREE char *service = service_of(holder.l_pid);

	if (service)
		return error_with_remedy(
			error_create(ERROR_CONFLICT, NULL, "The service %s is already using %s",
				     service, folder),
			"To join it anew, or to give it another address or pin:\n"
			"  run this command again, with --join-only\n"
			"  sudo systemctl restart %s\n"
			"For a second agent on this machine, give --state another folder.",
			service);
	return error_create(
		ERROR_CONFLICT,
		"Stop it first; the service stops with `sudo systemctl stop perfboard-agent`. "
		"For a second agent on this machine, give --state another folder.",
		"Another agent, process %d, is already using %s", holder.l_pid, folder);
}

static struct error *lock_folder(const char *folder, int *lock_fd)
{
	AUTO_FREE char *path = path_join(folder, LOCK_NAME);
	AUTO_FD int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd < 0)
		return error_from_errno(errno, OTHER_FOLDER_REMEDY, "Cannot write to %s", folder);
	/* This kind of lock can say who holds it. */
	if (fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0) {
		*lock_fd = fd_take(&fd);
		return NULL;
	}
	if (errno == EAGAIN || errno == EACCES)
		return in_use(folder, fd);
	return error_from_errno(errno, "Give --state a folder on a local disk.", "Cannot lock %s",
				path);
}

struct error *state_folder_claim(const char *folder, int *lock_fd)
{
	AUTO_FREE char *spool = path_join(folder, STATE_SPOOL);

	TRY(error_with_remedy(file_make_directories(folder, 0700), OTHER_FOLDER_REMEDY));
	TRY(make_private(folder));
	TRY(file_make_directories(spool, 0700));
	return lock_folder(folder, lock_fd);
}

struct error *state_file_write(const char *path, const struct buffer *content, bool is_durable)
{
	AUTO_FREE char *draft = text_format("%s.new", path);
	AUTO_FREE char *folder = path_directory(path);
	AUTO_FD int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd < 0 || !file_write_all(fd, content->bytes, content->size) ||
	    (is_durable && fsync(fd) != 0) || rename(draft, path) != 0) {
		int code = errno;

		unlink(draft);
		return error_from_errno(code, "Check that the disk has room.", "Cannot write %s",
					path);
	}
	if (is_durable)
		file_sync_directory(folder);
	return NULL;
}
