#include "store/catalog_log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "core/base/path.h"
#include "core/base/text.h"
#include "store/data_folder.h"

enum {
	CHECKPOINT_PAGES = 1000
};

static int note_commit(void *context, sqlite3 *database, const char *schema, int page_count)
{
	struct catalog_log *log = context;

	(void)database;
	(void)schema;
	log->page_count = page_count;
	log->has_new_commit = true;
	return SQLITE_OK;
}

/* These tables hold environments, whose older versions stay in the log until it is emptied. */
static void note_change(void *context, int operation, const char *schema, const char *table,
			sqlite3_int64 row)
{
	struct catalog_log *log = context;

	(void)schema;
	(void)row;
	if ((operation == SQLITE_DELETE && text_equals(table, "tasks")) ||
	    (operation != SQLITE_INSERT && text_equals(table, "templates")))
		log->holds_deleted_secret = true;
}

struct error *catalog_log_open(const char *folder, sqlite3 *database, struct catalog_log *log)
{
	log->path = path_join(folder, CATALOG_LOG_NAME);
	log->folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (log->folder_fd < 0 || TEMP_FAILURE_RETRY(flock(log->folder_fd, LOCK_SH)) != 0)
		return error_from_errno(errno, "Give --data a folder on a local disk.",
					"Cannot lock %s", folder);
	/* This hook takes the place of SQLite's own checkpoints. */
	sqlite3_wal_hook(database, note_commit, log);
	sqlite3_update_hook(database, note_change, log);
	return NULL;
}

struct error *catalog_log_start(struct catalog_log *log, sqlite3 *database)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	if (!log->path)
		return NULL;
	TRY(database_prepare(database, "PRAGMA journal_mode = WAL", NULL, &statement));

	bool has_log = statement_next(statement, &error) &&
		       text_equals((const char *)sqlite3_column_text(statement, 0), "wal");

	sqlite3_reset(statement);
	/* Where the file system cannot have one, each commit goes on waiting for the disk. */
	return has_log ? database_execute(database, "PRAGMA synchronous = NORMAL") : error;
}

void catalog_log_deinit(struct catalog_log *log)
{
	if (!log->path)
		return;
	fd_close(&log->folder_fd);
	text_replace(&log->path, NULL);
}

/* If it cannot be done now, a later use of the catalog tries again. */
static void checkpoint_if_alone(struct catalog_log *log, sqlite3 *database)
{
	int mode =
		log->holds_deleted_secret ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_PASSIVE;

	if (flock(log->folder_fd, LOCK_EX | LOCK_NB) == 0) {
		database_set_patient(database, false);
		if (sqlite3_wal_checkpoint_v2(database, NULL, mode, NULL, NULL) == SQLITE_OK)
			log->holds_deleted_secret = false;
		log->page_count = 0;
		database_set_patient(database, true);
	}
	/* An attempt that fails gives up the shared lock too. */
	TEMP_FAILURE_RETRY(flock(log->folder_fd, LOCK_SH));
}

bool catalog_log_tend(struct catalog_log *log, sqlite3 *database)
{
	bool has_new_commit = log->has_new_commit;

	log->has_new_commit = false;
	if (log->page_count >= CHECKPOINT_PAGES || log->holds_deleted_secret)
		checkpoint_if_alone(log, database);
	if (atomic_exchange(&log->has_failed, false))
		error_destroy(database_execute(database, "PRAGMA query_only = ON"));
	return has_new_commit;
}

void catalog_log_sync(struct catalog_log *log)
{
	/* SQLite holds no lock on this file, so closing it drops none. */
	AUTO_FD int fd = open(log->path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0 && fdatasync(fd) != 0)
		log->has_failed = true;
}
