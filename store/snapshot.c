#include "store/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "core/base/path.h"

#define ROOM_REMEDY                                                                                \
	"A backup needs room there for the catalog and the largest run, for as long as it takes."

enum {
	FIRST_STEP_PAGES = 1024,
	VERSIONS_OFFSET = 18 /* in a database's header */
};

void snapshot_deinit(struct snapshot *snapshot)
{
	if (!snapshot->database)
		return;
	sqlite3_close_v2(TAKE(snapshot->database));
	fd_close(&snapshot->fd);
}

/* With its name gone, nothing is left of it however the process ends. */
static struct error *create_nameless(const char *folder, struct snapshot *out)
{
	AUTO_FREE char *path = path_join(folder, "snapshot-XXXXXX");
	AUTO_FD int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return error_from_errno(errno, ROOM_REMEDY, "Cannot write to %s", folder);

	struct error *error = database_open(path, SQLITE_OPEN_READWRITE, &out->database);

	unlink(path);
	TRY(error);
	out->fd = fd_take(&fd);
	return database_execute(out->database,
				"PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF;"
				"PRAGMA secure_delete = ON");
}

/* SQLite starts over after each commit to the source. Doubling the step then makes sure of an end.
 */
static int copy_pages(sqlite3_backup *backup)
{
	int step_pages = FIRST_STEP_PAGES;
	int copied = 0;
	int result = SQLITE_OK;

	while ((result = sqlite3_backup_step(backup, step_pages)) == SQLITE_OK) {
		int now_copied =
			sqlite3_backup_pagecount(backup) - sqlite3_backup_remaining(backup);
		bool has_started_over = now_copied - copied < step_pages;

		if (has_started_over && step_pages <= INT_MAX / 2)
			step_pages *= 2;
		copied = now_copied;
	}
	return result;
}

/* The copy's header says that it has a write-ahead log, which a file without a name cannot have. */
static struct error *mark_as_whole(const struct snapshot *snapshot, const char *folder)
{
	static const uint8_t rollback_versions[] = {1, 1};

	if (pwrite(snapshot->fd, rollback_versions, sizeof(rollback_versions), VERSIONS_OFFSET) < 0)
		return error_from_errno(errno, ROOM_REMEDY, "Cannot write to %s", folder);
	/* The connection has the old header in its cache. */
	sqlite3_db_release_memory(snapshot->database);
	return NULL;
}

struct error *snapshot_take(const char *path, const char *folder, struct snapshot *out)
{
	AUTO(database) sqlite3 *source = NULL;

	/* Writable, to roll back the last commit of a writer that was killed. */
	TRY(database_open(path, SQLITE_OPEN_READWRITE, &source));
	TRY(create_nameless(folder, out));

	sqlite3_backup *backup = sqlite3_backup_init(out->database, "main", source, "main");

	if (!backup)
		return database_error(out->database);

	int result = copy_pages(backup);

	sqlite3_backup_finish(backup);
	if (result == SQLITE_DONE)
		return mark_as_whole(out, folder);
	if (result == SQLITE_NOTADB || result == SQLITE_CORRUPT)
		return error_create(ERROR_CORRUPT, "Restore the file from an earlier backup.",
				    "%s is damaged: %s", path, sqlite3_errstr(result));
	if (result == SQLITE_BUSY)
		return error_create(ERROR_BUSY, "Try again when the other program has finished.",
				    "%s is locked by another program", path);
	return error_create(ERROR_FAILED, ROOM_REMEDY, "Cannot copy %s within %s: %s", path, folder,
			    sqlite3_errstr(result));
}
