/*
 * The catalog's write-ahead log, which keeps readers from waiting for the disk: a commit only
 * writes to it, and its thread waits for the disk after it has let go of the catalog.
 *
 * A checkpoint in one process while another writes can corrupt a database, in SQLite up to 3.51.2.
 * So each process that has the catalog open shares a lock on its folder, and one checkpoints only
 * while it can have that lock alone.
 */
#pragma once

#include <stdatomic.h>

#include "store/database.h"

/* All zeros is no log, as for a catalog in memory. The catalog's lock guards what changes. */
struct catalog_log {
	bool is_open;
	int fd; /* -1 while SQLite does its own syncing */
	int folder_fd;
	int page_count;
	bool has_new_commit;
	bool holds_deleted_secret;
	bool lacks_reserve;
	bool is_read_only;
	atomic_bool has_failed; /* the disk has lost a write */
};

/* Before the database is first used. */
struct error *catalog_log_open(const char *folder, sqlite3 *database, struct catalog_log *log);

/* Has a catalog that is known to be ours keep a log from now on. */
struct error *catalog_log_start(struct catalog_log *log, sqlite3 *database);

/* After the database is closed. */
void catalog_log_deinit(struct catalog_log *log);

/* At the end of each use, with the catalog's lock held. Returns whether to sync after that. */
bool catalog_log_tend(struct catalog_log *log, sqlite3 *database);

/* Waits until the commits so far are on the disk. If that fails, the catalog takes no more. */
void catalog_log_sync(struct catalog_log *log);
