/*
 * A server's data folder as one archive, and back. Call these as the folder's owner, after
 * sodium_init(), and never in a server's own process: they would drop its locks.
 */
#pragma once

#include "core/base/text.h"
#include "store/archive.h"

#define BACKUP_FORMAT_VERSION 1

/* The first member, {"format", "version", "created_at"}. So the archive starts with this text. */
#define BACKUP_LABEL_NAME "perfboard-backup.json"

struct backup_summary {
	int64_t created_at;
	int64_t run_count; /* of run files */
	char *aside;	   /* after a restore: the folder that holds what was there, or NULL */
	struct text_list warnings;
};

void backup_summary_deinit(struct backup_summary *summary);
DEFINE_AUTO_DEINIT(backup_summary)

/*
 * Writes the catalog as it is at the start, less the runs that are deleted before their turn, and
 * the file of each run in it. A server may be running. Only the audit log is changed.
 */
struct error *backup_write(const char *folder, struct archive *archive, struct backup_summary *out);

/* Reads a backup to its end, and fails unless it is whole and unchanged. */
struct error *backup_check(struct archive *archive, struct backup_summary *out);

/*
 * Unpacks and checks a backup, and only then moves it into place. Fails with ERROR_CONFLICT while a
 * server has the folder, or if it holds data and `replaces` is false. That data is never deleted.
 */
struct error *backup_restore(const char *folder, struct archive *archive, bool replaces,
			     struct backup_summary *out);
