#include "store/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "core/base/file.h"
#include "core/base/path.h"
#include "core/base/text.h"
#include "core/profile/conversion.h"

#define OTHER_FOLDER_REMEDY "Give --data a folder that this account can write to."

const char *const data_folder_key_names[] = {TLS_NAME "/key.pem", TLS_NAME "/certificate.pem",
					     NULL};

struct error *data_folder_default(char **out)
{
	const char *data_home = getenv("XDG_DATA_HOME");
	const char *home = getenv("HOME");

	/* The XDG specification has a relative path ignored. */
	if (data_home && data_home[0] == '/')
		*out = path_join(data_home, "perfboard");
	else if (home && home[0])
		*out = path_join(home, ".local/share/perfboard");
	else
		return error_create(ERROR_INVALID, OTHER_FOLDER_REMEDY,
				    "There is no default data folder, since HOME is not set");
	return NULL;
}

static struct error *list_folder(const char *folder, struct text_list *names)
{
	return error_with_remedy(file_list_directory(folder, names), OTHER_FOLDER_REMEDY);
}

struct error *data_folder_create(const char *folder)
{
	AUTO(text_list) struct text_list names = {0};

	TRY(file_make_directories(folder, 0700));
	TRY(list_folder(folder, &names));
	/* A folder that holds other things keeps its mode; what we put there is private anyway. */
	if (names.count == 0)
		chmod(folder, 0700);
	return NULL;
}

/* A server that was killed leaves the draft of a run that had no batch yet. */
static struct error *remove_drafts(const char *runs_folder)
{
	AUTO(text_list) struct text_list names = {0};

	TRY(list_folder(runs_folder, &names));
	VECTOR_EACH(name, &names) {
		AUTO_FREE char *path = path_join(runs_folder, *name);

		if (text_ends_with(*name, ".new") || text_ends_with(*name, ".new-journal"))
			unlink(path);
		if (text_starts_with(*name, SCRATCH_PREFIX))
			file_remove_tree(path);
	}
	return NULL;
}

struct error *data_folder_lock(const char *folder, int *lock_fd)
{
	AUTO_FREE char *path = path_join(folder, "server.lock");
	AUTO_FD int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);

	if (fd < 0)
		return error_from_errno(errno, OTHER_FOLDER_REMEDY, "Cannot write to %s", folder);
	if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
		*lock_fd = fd_take(&fd);
		return NULL;
	}
	if (errno != EWOULDBLOCK)
		return error_from_errno(errno, "Give --data a folder on a local disk.",
					"Cannot lock %s", path);
	return error_create(
		ERROR_CONFLICT,
		"Use that server, stop it, or give this one another folder with --data.",
		"Another server is already using %s", folder);
}

struct error *data_folder_claim(const char *folder, int *lock_fd)
{
	AUTO_FREE char *runs_folder = path_join(folder, RUNS_NAME);
	AUTO_FD int fd = -1;

	TRY(data_folder_lock(folder, &fd));
	TRY(file_make_directories(runs_folder, 0700));
	if (access(runs_folder, W_OK) != 0)
		return error_from_errno(errno, OTHER_FOLDER_REMEDY, "Cannot write to %s",
					runs_folder);
	TRY(remove_drafts(runs_folder));
	*lock_fd = fd_take(&fd);
	return NULL;
}

struct error *data_folder_check_not_restoring(const char *folder)
{
	AUTO_FREE char *restoring = path_join(folder, RESTORE_NAME);
	AUTO_FREE char *catalog = data_folder_catalog_path(folder);

	if (access(restoring, F_OK) != 0 || access(catalog, F_OK) == 0)
		return NULL;
	return error_create(ERROR_CONFLICT, "Run `perfboard restore --replace` again.",
			    "A restore into %s was interrupted", folder);
}

char *data_folder_catalog_path(const char *folder)
{
	return path_join(folder, CATALOG_NAME);
}

char *data_folder_run_path(const char *folder, int64_t run_id)
{
	AUTO_FREE char *name = text_format(RUNS_NAME "/%" PRId64 ".perfboard", run_id);

	return path_join(folder, name);
}

struct error *data_folder_create_draft(const char *folder, char **path, int *fd)
{
	AUTO_FREE char *pattern = path_join(folder, "runs/XXXXXX.new");

	*fd = mkostemps(pattern, (int)strlen(".new"), O_CLOEXEC);
	if (*fd < 0)
		return error_from_errno(errno, "Check the server's disk.", "Cannot write to %s",
					folder);
	*path = TAKE(pattern);
	return NULL;
}

struct error *data_folder_remove_run(const char *folder, int64_t run_id)
{
	AUTO_FREE char *path = data_folder_run_path(folder, run_id);
	AUTO_FREE char *journal = text_format("%s-journal", path);

	unlink(journal);
	if (unlink(path) != 0 && errno != ENOENT)
		return error_from_errno(errno, "Remove it by hand.", "Cannot remove %s", path);
	return NULL;
}

static int64_t size_of(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_size : 0;
}

int64_t data_folder_run_size(const char *folder, int64_t run_id)
{
	AUTO_FREE char *path = data_folder_run_path(folder, run_id);

	return size_of(path);
}

struct error *data_folder_list_runs(const char *folder, struct id_list *out)
{
	AUTO_FREE char *runs_folder = path_join(folder, RUNS_NAME);
	AUTO(text_list) struct text_list names = {0};

	TRY(list_folder(runs_folder, &names));
	VECTOR_EACH(name, &names) {
		char *rest = NULL;
		int64_t id = strtoll(*name, &rest, 10);

		if (id > 0 &&
		    (text_equals(rest, ".perfboard") || text_equals(rest, ".perfboard-journal")))
			VECTOR_PUSH(out, id);
	}
	return NULL;
}

struct folder_space data_folder_space(const char *folder)
{
	AUTO_FREE char *catalog = data_folder_catalog_path(folder);
	struct folder_space space = {.catalog_bytes = size_of(catalog)};
	struct statvfs disk;

	if (statvfs(folder, &disk) == 0) {
		space.free_bytes = (int64_t)(disk.f_bavail * disk.f_frsize);
		space.disk_bytes = (int64_t)(disk.f_blocks * disk.f_frsize);
	}
	return space;
}
