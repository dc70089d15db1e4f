#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/path.h"
#include "store/backup.h"
#include "store/catalog_audit.h"
#include "store/catalog_private.h"
#include "store/data_folder.h"

#define ROOM_REMEDY "Check that the disk has room, and that the server's account may write there."

enum {
	LABEL_LIMIT_BYTES = 4096,
	FOLDERS_OPEN_AT_ONCE = 4
};

static struct error *not_a_backup(const struct archive *archive)
{
	return error_create(ERROR_CORRUPT,
			    "Give a file made by `perfboard backup`. Unpack a compressed one on "
			    "the way in, as in `zcat FILE | perfboard restore -`.",
			    "%s is not a Perfboard backup", archive->name);
}

static struct error *read_label(struct archive *archive, struct backup_summary *out)
{
	AUTO(archive_member) struct archive_member member = {0};
	AUTO(error) struct error *error = archive_next(archive, &member);
	AUTO_FD int fd = memfd_create(BACKUP_LABEL_NAME, MFD_CLOEXEC);

	if (error && error->kind != ERROR_CORRUPT)
		return TAKE(error);
	if (!text_equals(member.name, BACKUP_LABEL_NAME) || member.size > LABEL_LIMIT_BYTES)
		return not_a_backup(archive);
	TRY(archive_extract(archive, &member, fd));
	lseek(fd, 0, SEEK_SET);

	AUTO_JSON json_t *label = json_loadfd(fd, 0, NULL);
	int64_t format = json_get_integer(label, "format");

	if (format < 1)
		return not_a_backup(archive);
	if (format > BACKUP_FORMAT_VERSION)
		return error_create(ERROR_UNSUPPORTED, "Upgrade Perfboard.",
				    "%s uses backup format %" PRId64
				    ", and this version reads up to %d",
				    archive->name, format, BACKUP_FORMAT_VERSION);
	out->created_at = json_get_integer(label, "created_at");
	return NULL;
}

static bool is_run_name(const char *name)
{
	int64_t id = strtoll(path_base(name), NULL, 10);
	AUTO_FREE char *expected = data_folder_run_path(NULL, id);

	return id > 0 && text_equals(name, expected);
}

/* No other name is ever written to, so an archive cannot reach outside the folder. */
static bool is_known_name(const char *name)
{
	for (const char *const *key = data_folder_key_names; *key; key++) {
		if (text_equals(name, *key))
			return true;
	}
	return text_equals(name, CATALOG_NAME) || is_run_name(name);
}

static struct error *unpack_member(struct archive *archive, const struct archive_member *member,
				   const char *stage)
{
	if (!is_known_name(member->name))
		return error_create(ERROR_CORRUPT, "Use the version of Perfboard that made it.",
				    "%s holds \"%s\", which is no part of a data folder",
				    archive->name, member->name);
	if (!stage)
		return archive_extract(archive, member, -1);

	AUTO_FREE char *path = path_join(stage, member->name);
	AUTO_FREE char *parent = path_directory(path);

	TRY(file_make_directories(parent, 0700));

	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_from_errno(errno, ROOM_REMEDY, "Cannot create %s", path);
	return archive_extract(archive, member, fd);
}

/* Only reads if `stage` is NULL. */
static struct error *unpack(struct archive *archive, const char *stage, struct backup_summary *out)
{
	AUTO(archive_member) struct archive_member member = {0};
	bool has_catalog = false;

	for (;;) {
		TRY(archive_next(archive, &member));
		if (!member.name)
			return has_catalog ? NULL : not_a_backup(archive);
		TRY(unpack_member(archive, &member, stage));
		out->run_count += is_run_name(member.name);
		has_catalog |= text_equals(member.name, CATALOG_NAME);
	}
}

struct error *backup_check(struct archive *archive, struct backup_summary *out)
{
	TRY(read_label(archive, out));
	return unpack(archive, NULL, out);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, FOLDERS_OPEN_AT_ONCE, FTW_DEPTH | FTW_PHYS);
}

static struct error *write_back(const char *folder)
{
	AUTO_FD int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || syncfs(fd) != 0)
		return error_from_errno(errno, ROOM_REMEDY, "Cannot write to %s", folder);
	return NULL;
}

static struct error *ready_catalog(const char *stage, const char *archive_name)
{
	AUTO_FREE char *name = text_format("The catalog in %s", archive_name);
	AUTO(catalog) struct catalog *catalog = NULL;

	TRY(catalog_open(stage, CATALOG_AS_IT_IS, &catalog));
	TRY(catalog_verify(catalog->database, name));
	TRY(catalog_migrate(catalog->database));
	return catalog_audit_shell(catalog, "backup.restore", "%s", archive_name);
}

static struct error *stage_backup(struct archive *archive, const char *stage,
				  struct backup_summary *out)
{
	TRY(unpack(archive, stage, out));
	TRY(ready_catalog(stage, archive->name));
	return write_back(stage);
}

static struct error *move_entry(const char *name, const char *from_folder, const char *to_folder)
{
	AUTO_FREE char *from = path_join(from_folder, name);
	AUTO_FREE char *to = path_join(to_folder, name);

	if (rename(from, to) == 0 || errno == ENOENT)
		return NULL;
	return error_from_errno(errno,
				"Nothing was deleted. Mend that, and restore again with --replace.",
				"Cannot move %s to %s", from, to_folder);
}

static struct error *move_all_but_catalog(const char *from, const char *to)
{
	TRY(move_entry(CATALOG_NAME "-journal", from, to));
	TRY(move_entry(CATALOG_LOG_NAME, from, to));
	TRY(move_entry(CATALOG_NAME "-shm", from, to));
	TRY(move_entry(TLS_NAME, from, to));
	return move_entry(RUNS_NAME, from, to);
}

static bool holds(const char *folder, const char *name)
{
	AUTO_FREE char *path = path_join(folder, name);

	return access(path, F_OK) == 0;
}

static bool holds_data(const char *folder)
{
	return holds(folder, CATALOG_NAME) || holds(folder, TLS_NAME) || holds(folder, RUNS_NAME);
}

static struct error *create_aside(const char *folder, char **out)
{
	time_t now = time(NULL);
	char name[sizeof("replaced-YYYY-MM-DD-XXXXXX")];

	strftime(name, sizeof(name), "replaced-%Y-%m-%d-XXXXXX", localtime(&now));
	*out = path_join(folder, name);
	if (!mkdtemp(*out))
		return error_from_errno(errno, ROOM_REMEDY, "Cannot write to %s", folder);
	return NULL;
}

/* The old catalog leaves first and the new one comes last, so no server starts on a mixture. */
static struct error *swap_in(const char *stage, const char *folder, struct backup_summary *out)
{
	if (holds_data(folder)) {
		TRY(create_aside(folder, &out->aside));
		TRY(move_entry(CATALOG_NAME, folder, out->aside));
		TRY(move_all_but_catalog(folder, out->aside));
	}
	TRY(move_all_but_catalog(stage, folder));
	TRY(move_entry(CATALOG_NAME, stage, folder));
	rmdir(stage);
	return write_back(folder);
}

static struct error *check_may_restore(const char *folder, bool replaces, int *lock_fd)
{
	struct error *error = data_folder_lock(folder, lock_fd);

	if (error && error->kind == ERROR_CONFLICT) {
		error_destroy(error);
		return error_create(ERROR_CONFLICT,
				    "Stop it first; a packaged one with `sudo systemctl stop "
				    "perfboard-server`.",
				    "A server is using %s", folder);
	}
	if (!error && !replaces && holds_data(folder))
		return error_create(
			ERROR_CONFLICT,
			"Add --replace, which moves that data to a folder inside it, or "
			"give --data a new folder.",
			"%s already holds a server's data", folder);
	return error;
}

struct error *backup_restore(const char *folder, struct archive *archive, bool replaces,
			     struct backup_summary *out)
{
	AUTO_FREE char *verified = path_join(folder, RESTORE_NAME);
	AUTO_FREE char *stage = path_join(folder, RESTORE_NAME ".new");
	AUTO_FD int lock_fd = -1;

	TRY(read_label(archive, out));
	TRY(data_folder_create(folder));
	TRY(check_may_restore(folder, replaces, &lock_fd));
	/* Whatever an interrupted restore left in either came out of its archive. */
	remove_tree(stage);

	struct error *error = stage_backup(archive, stage, out);

	if (!error) {
		remove_tree(verified);
		if (rename(stage, verified) == 0)
			return swap_in(verified, folder, out);
		error = error_from_errno(errno, ROOM_REMEDY, "Cannot create %s", verified);
	}
	remove_tree(stage);
	return error;
}
