#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "core/profile/arrange.h"
#include "core/profile/chunk.h"
#include "store/database.h"
#include "store/run_file.h"

#define NOT_A_RUN_REMEDY "Give a file made by `perfboard record` or by a Perfboard server."

static struct error *not_a_run(const char *path)
{
	return error_create(ERROR_CORRUPT, NOT_A_RUN_REMEDY, "%s is not a Perfboard run", path);
}

/* By name only: closing a descriptor of the file would drop the locks of this process's writer. */
static struct error *check_is_file(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0 || access(path, R_OK) != 0)
		return error_from_errno(errno, "Check the path and its permissions.",
					"Cannot open %s", path);
	return S_ISREG(status.st_mode) ? NULL : not_a_run(path);
}

static struct error *check_format(sqlite3 *database, const char *path)
{
	int64_t application = 0;
	int64_t version = 0;
	AUTO(error) struct error *error =
		database_query_integer(database, "PRAGMA application_id", NULL, &application);

	if (error && sqlite3_errcode(database) != SQLITE_NOTADB)
		return TAKE(error);
	if (application != RUN_APPLICATION_ID)
		return not_a_run(path);
	TRY(database_query_integer(database, "PRAGMA user_version", NULL, &version));
	if (version > RUN_FORMAT_VERSION)
		return error_create(ERROR_UNSUPPORTED, "Upgrade Perfboard.",
				    "%s uses run format %lld, and this version reads up to %d",
				    path, (long long)version, RUN_FORMAT_VERSION);
	return NULL;
}

/* The queries are fixed, so a plain SQL error means that the file lacks a table or a column. */
static struct error *prepare_query(sqlite3 *database, const char *sql, sqlite3_stmt **out)
{
	AUTO(error) struct error *error = database_prepare(database, sql, NULL, out);

	if (!error || sqlite3_errcode(database) != SQLITE_ERROR)
		return TAKE(error);
	return error_create(ERROR_CORRUPT, "Restore the file from a copy.", "%s is damaged: %s",
			    sqlite3_db_filename(database, "main"), sqlite3_errmsg(database));
}

static struct error *load_facts(sqlite3 *database, const char *path, struct profile *profile)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(prepare_query(database, "SELECT name, value FROM facts", &statement));
	while (statement_next(statement, &error)) {
		const char *name = (const char *)sqlite3_column_text(statement, 0);
		const char *text = (const char *)sqlite3_column_text(statement, 1);

		if (json_object_set_new(profile->facts, name,
					json_loads(text, JSON_DECODE_ANY, NULL)) != 0)
			return error_create(ERROR_CORRUPT, "Restore the file from a copy.",
					    "%s is damaged: one of its facts is not JSON", path);
	}
	return error;
}

static struct cursor column_bytes(sqlite3_stmt *statement, int column)
{
	const void *bytes = sqlite3_column_blob(statement, column);

	return cursor_over(bytes, (size_t)sqlite3_column_bytes(statement, column));
}

static struct error *load_chunks(sqlite3 *database, struct profile *profile)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(prepare_query(database,
			  "SELECT table_name, first_row, row_count, data FROM chunks ORDER BY id",
			  &statement));
	while (statement_next(statement, &error)) {
		const struct chunk chunk = {
			.table_name = column_bytes(statement, 0),
			.first_row = (uint64_t)sqlite3_column_int64(statement, 1),
			.row_count = (uint64_t)sqlite3_column_int64(statement, 2),
			.data = column_bytes(statement, 3),
		};

		TRY(chunk_apply(&chunk, profile));
	}
	return error;
}

struct error *run_file_connect(const char *path, sqlite3 **out)
{
	AUTO(database) sqlite3 *database = NULL;

	TRY(check_is_file(path));
	/* Writable if it can be, to roll back the last commit of a writer that was killed. */
	TRY(database_open(path, SQLITE_OPEN_READWRITE, &database));
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_limit(database, SQLITE_LIMIT_LENGTH, CHUNK_LIMIT_BYTES);
	TRY(check_format(database, path));
	*out = TAKE(database);
	return NULL;
}

bool run_file_is_run(const char *path)
{
	AUTO(database) sqlite3 *database = NULL;
	AUTO(error) struct error *error = run_file_connect(path, &database);

	return !error || error->kind == ERROR_UNSUPPORTED;
}

struct error *run_file_load(const char *path, struct profile **out)
{
	AUTO(database) sqlite3 *database = NULL;
	AUTO(profile) struct profile *profile = profile_create();

	TRY(run_file_connect(path, &database));
	/* One transaction, so that facts and chunks end with the same batch. */
	TRY(database_execute(database, "PRAGMA cell_size_check = ON; BEGIN"));
	TRY(load_facts(database, path, profile));
	TRY(load_chunks(database, profile));
	TRY(database_execute(database, "COMMIT"));
	TRY(profile_validate(profile));
	profile_arrange(profile);
	*out = TAKE(profile);
	return NULL;
}
