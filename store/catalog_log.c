#include "store/catalog_log.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "core/base/text.h"

enum {
	CHECKPOINT_PAGES = 1000,
	/* Twice what the log holds at a checkpoint. */
	RESERVE_BYTES = 8 * 1024 * 1024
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

/* These tables hold environments and output, which stay in the log until it is emptied. */
static void note_change(void *context, int operation, const char *schema, const char *table,
			sqlite3_int64 row)
{
	struct catalog_log *log = context;

	(void)schema;
	(void)row;
	if ((operation == SQLITE_DELETE && text_equals(table, "tasks")) ||
	    (operation == SQLITE_DELETE && text_equals(table, "run_outputs")) ||
	    (operation != SQLITE_INSERT && text_equals(table, "templates")))
		log->holds_deleted_secret = true;
}

struct error *catalog_log_open(const char *folder, sqlite3 *database, struct catalog_log *log)
{
	log->is_open = true;
	log->fd = -1;
	log->folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (log->folder_fd < 0 || TEMP_FAILURE_RETRY(flock(log->folder_fd, LOCK_SH)) != 0)
		return error_from_errno(errno, "Give --data a folder on a local disk.",
					"Cannot lock %s", folder);
	/* This hook takes the place of SQLite's own checkpoints. */
	sqlite3_wal_hook(database, note_commit, log);
	sqlite3_update_hook(database, note_change, log);
	return NULL;
}

/* So that on a full disk people can still log in and delete. Not every file system can do it. */
static void reserve_room(struct catalog_log *log)
{
	log->lacks_reserve = fallocate(log->fd, FALLOC_FL_KEEP_SIZE, 0, RESERVE_BYTES) != 0 &&
			     (errno == ENOSPC || errno == EDQUOT);
}

static struct error *take_over_syncing(struct catalog_log *log, sqlite3 *database)
{
	/* The last of these reads the catalog, which makes the log's file. */
	AUTO_FREE char *settings =
		text_format("PRAGMA synchronous = NORMAL;"
			    "PRAGMA journal_size_limit = %d; PRAGMA user_version",
			    RESERVE_BYTES);

	TRY(database_execute(database, settings));
	/* It is emptied on closing, but stays, so that a server can start on a full disk. */
	sqlite3_file_control(database, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});

	/* SQLite holds no lock on this file, so closing it drops none. */
	const char *path = sqlite3_filename_wal(sqlite3_db_filename(database, "main"));

	log->fd = open(path, O_WRONLY | O_CLOEXEC);
	if (log->fd < 0)
		return error_from_errno(errno, "Run this as the server's account.",
					"Cannot open %s", path);
	reserve_room(log);
	return NULL;
}

struct error *catalog_log_start(struct catalog_log *log, sqlite3 *database)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	if (!log->is_open)
		return NULL;
	TRY(database_prepare(database, "PRAGMA journal_mode = WAL", NULL, &statement));

	bool has_log = statement_next(statement, &error) &&
		       text_equals((const char *)sqlite3_column_text(statement, 0), "wal");

	sqlite3_reset(statement);
	/* Where the file system cannot have one, each commit goes on waiting for the disk. */
	return has_log ? take_over_syncing(log, database) : error;
}

void catalog_log_deinit(struct catalog_log *log)
{
	if (!log->is_open)
		return;
	reserve_room(log);
	fd_close(&log->fd);
	fd_close(&log->folder_fd);
	log->is_open = false;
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
		reserve_room(log);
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
	else if (log->lacks_reserve && has_new_commit)
		reserve_room(log);
	if (log->has_failed && !log->is_read_only) {
		error_destroy(database_execute(database, "PRAGMA query_only = ON"));
		log->is_read_only = true;
	}
	return has_new_commit;
}

void catalog_log_sync(struct catalog_log *log)
{
	if (log->fd >= 0 && fdatasync(log->fd) != 0)
		log->has_failed = true;
}
