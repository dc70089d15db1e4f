/* A private, consistent copy of a database that another process may be writing. */
#pragma once

#include "store/database.h"

struct snapshot {
	sqlite3 *database; /* the copy, which may be changed */
	int fd;		   /* its bytes; open if `database` is */
};

/*
 * Copies the database at `path` to a file without a name in `folder`. A writer waits for no more
 * than one step of the copying, which grows only while writers keep interrupting it. Fails with
 * ERROR_CORRUPT if the file is no database.
 */
struct error *snapshot_take(const char *path, const char *folder, struct snapshot *out);

void snapshot_deinit(struct snapshot *snapshot);
DEFINE_AUTO_DEINIT(snapshot)
