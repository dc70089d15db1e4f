#include "agent/analyses/simulate/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "agent/analyses/simulate/valgrind.h"
#include "core/base/file.h"

static struct error *cannot_make(const char *parent)
{
	return error_from_errno(errno, "Check its permissions and its free space.",
				"Cannot make a folder for the simulation in %s", parent);
}

static bool hand_over(int fd, const struct account *account)
{
	return account->uid == geteuid() || fchown(fd, account->uid, account->gid) == 0;
}

struct error *simulation_folder_create(const struct job *job, struct simulation_folder *out)
{
	/* A service's own TMPDIR may be closed to the account. */
	const char *chosen = job->account->uid == geteuid() ? getenv("TMPDIR") : NULL;
	const char *parent = chosen && chosen[0] == '/' ? chosen : "/tmp";
	AUTO_FREE char *path = text_format("%s/perfboard-simulation-XXXXXX", parent);

	if (!mkdtemp(path))
		return cannot_make(parent);
	*out = (struct simulation_folder){TAKE(path), -1, -1};
	out->fd = open(out->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (out->fd < 0 || mkfifoat(out->fd, VALGRIND_LOG_NAME, S_IRUSR | S_IWUSR) != 0)
		return cannot_make(parent);
	/* As a writer too, so that it does not end between two processes. */
	out->log_fd = openat(out->fd, VALGRIND_LOG_NAME, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (out->log_fd < 0 || !hand_over(out->log_fd, job->account) ||
	    !hand_over(out->fd, job->account))
		return cannot_make(parent);
	/*
	 * After an exec, dumps take the names of those before it. With the smallest pipe, Valgrind
	 * cannot get through its opening messages before the older ones have been taken away.
	 */
	fcntl(out->log_fd, F_SETPIPE_SZ, 1);
	return NULL;
}

void simulation_folder_list(const struct simulation_folder *folder, struct text_list *names)
{
	AUTO_FREE char *path = text_format("/proc/self/fd/%d", folder->fd);

	error_destroy(file_list_directory(path, names));
}

void simulation_folder_remove(const struct simulation_folder *folder)
{
	AUTO(text_list) struct text_list names = {0};

	simulation_folder_list(folder, &names);
	VECTOR_EACH(name, &names)
		unlinkat(folder->fd, *name, 0);
	rmdir(folder->path);
}

void simulation_folder_deinit(struct simulation_folder *folder)
{
	if (!folder->path)
		return;
	simulation_folder_remove(folder);
	fd_close(&folder->fd);
	fd_close(&folder->log_fd);
	free(TAKE(folder->path));
}
