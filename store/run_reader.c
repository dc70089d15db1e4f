#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "core/profile/arrange.h"
#include "core/profile/facts.h"
#include "store/database.h"
#include "store/run_file.h"

#define NOT_A_RUN_REMEDY "Give a file made by `perfboard record` or by a Perfboard server."

enum {
	/* SQLite runs what a file's schema says, so that gets little room until it is checked. */
	SCHEMA_LIMIT_BYTES = 4096,
	SCHEMA_LIMIT_STEPS = 5000,
	ID_COLUMN = 4
};

/* An open run file, within a transaction. */
struct reading {
	const char *path;
	sqlite3 *database;
	uint64_t file_bytes;
};

static struct error *damaged(const char *path, const char *fault)
{
	return error_create(ERROR_CORRUPT, "Restore the file from a copy.", "%s is damaged: %s",
			    path, fault);
}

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
	return damaged(sqlite3_db_filename(database, "main"), sqlite3_errmsg(database));
}

static int give_up(void *context)
{
	(void)context;
	return 1;
}

/* A generated column is a program of the file's own, which SQLite would run for each row. */
static struct error *check_plain_columns(sqlite3 *database, const char *path, const char *pragma)
{
	enum {
		HIDDEN_COLUMN = 6
	};
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(prepare_query(database, pragma, &statement));
	while (statement_next(statement, &error)) {
		if (sqlite3_column_int(statement, HIDDEN_COLUMN))
			return damaged(path, "one of its tables has a computed column");
	}
	return error;
}

/* The first statement that names a table has SQLite read the whole schema. */
static struct error *check_schema(sqlite3 *database, const char *path)
{
	sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, SCHEMA_LIMIT_BYTES);
	sqlite3_limit(database, SQLITE_LIMIT_LENGTH, SCHEMA_LIMIT_BYTES);
	sqlite3_progress_handler(database, SCHEMA_LIMIT_STEPS, give_up, NULL);

	AUTO(error) struct error *error = database_execute(database, "SELECT 1 FROM sqlite_master");
	int code = sqlite3_errcode(database);

	sqlite3_progress_handler(database, 0, NULL, NULL);
	sqlite3_limit(database, SQLITE_LIMIT_LENGTH, CHUNK_LIMIT_BYTES);
	if (code == SQLITE_INTERRUPT || code == SQLITE_TOOBIG)
		return damaged(path, "its schema is far larger than a run's");
	TRY(TAKE(error));
	TRY(check_plain_columns(database, path, "PRAGMA table_xinfo(facts)"));
	return check_plain_columns(database, path, "PRAGMA table_xinfo(chunks)");
}

static struct cursor column_bytes(sqlite3_stmt *statement, int column)
{
	const void *bytes = sqlite3_column_blob(statement, column);

	return cursor_over(bytes, (size_t)sqlite3_column_bytes(statement, column));
}

static struct error *load_facts(const struct reading *reading, json_t *facts)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;
	size_t size_bytes = 0;

	TRY(prepare_query(reading->database, "SELECT name, value FROM facts NOT INDEXED",
			  &statement));
	for (size_t count = 1; statement_next(statement, &error); count++) {
		const char *name = (const char *)sqlite3_column_text(statement, 0);
		const char *text = (const char *)sqlite3_column_text(statement, 1);

		size_bytes += (size_t)sqlite3_column_bytes(statement, 0) +
			      (size_t)sqlite3_column_bytes(statement, 1);
		TRY(run_cost_check_facts(count, size_bytes));
		if (json_object_set_new(facts, name, json_loads(text, JSON_DECODE_ANY, NULL)) != 0)
			return damaged(reading->path, "one of its facts is not JSON");
	}
	return error;
}

typedef struct error *chunk_visitor(const struct chunk *chunk, void *context);

/* Pages that link to each other can show the same rows and bytes over and over. */
static struct error *visit_chunks(const struct reading *reading, chunk_visitor *visit,
				  void *context)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;
	int64_t last_id = INT64_MIN;
	uint64_t read_bytes = 0;

	/* In the order that they lie in: to sort, SQLite would write files of its own. */
	TRY(prepare_query(
		reading->database,
		"SELECT table_name, first_row, row_count, data, id FROM chunks NOT INDEXED",
		&statement));
	while (statement_next(statement, &error)) {
		const struct chunk chunk = {
			.table_name = column_bytes(statement, 0),
			.first_row = (uint64_t)sqlite3_column_int64(statement, 1),
			.row_count = (uint64_t)sqlite3_column_int64(statement, 2),
			.data = column_bytes(statement, 3),
		};
		int64_t id = sqlite3_column_int64(statement, ID_COLUMN);

		read_bytes += 1 + chunk.table_name.left + chunk.data.left;
		if (id <= last_id || read_bytes > reading->file_bytes)
			return damaged(reading->path, "its chunks overlap or are out of order");
		last_id = id;
		TRY(visit(&chunk, context));
	}
	return error;
}

static struct error *add_cost(const struct chunk *chunk, void *cost)
{
	return run_cost_add(cost, chunk);
}

static struct error *apply(const struct chunk *chunk, void *profile)
{
	return chunk_apply(chunk, profile);
}

/* The transaction makes facts and chunks end with the same batch. */
static struct error *reading_begin(struct reading *reading)
{
	struct stat status;

	TRY(database_execute(reading->database, "BEGIN; PRAGMA schema_version"));
	if (stat(reading->path, &status) != 0)
		return error_from_errno(errno, "It may have been deleted.", "Cannot open %s",
					reading->path);
	reading->file_bytes = (uint64_t)status.st_size;
	return NULL;
}

struct error *run_file_connect(const char *path, sqlite3 **out)
{
	AUTO(database) sqlite3 *database = NULL;

	TRY(check_is_file(path));
	/* Writable if it can be, to roll back the last commit of a writer that was killed. */
	TRY(database_open(path, SQLITE_OPEN_READWRITE, &database));
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	sqlite3_drop_modules(database, NULL);
	TRY(check_format(database, path));
	TRY(check_schema(database, path));
	TRY(database_execute(database, "PRAGMA cell_size_check = ON"));
	*out = TAKE(database);
	return NULL;
}

struct error *run_file_recover(const char *path)
{
	AUTO(database) sqlite3 *database = NULL;

	return run_file_connect(path, &database);
}

bool run_file_is_run(const char *path)
{
	AUTO(database) sqlite3 *database = NULL;
	AUTO(error) struct error *error = run_file_connect(path, &database);

	return !error || error->kind == ERROR_UNSUPPORTED;
}

struct error *run_file_measure(const char *path, struct run_cost *cost)
{
	AUTO(database) sqlite3 *database = NULL;

	TRY(run_file_connect(path, &database));

	struct reading reading = {path, database};

	TRY(reading_begin(&reading));
	return visit_chunks(&reading, add_cost, cost);
}

struct error *run_file_load_within(const char *path, uint64_t memory_limit_bytes,
				   struct profile **out)
{
	AUTO(database) sqlite3 *database = NULL;
	AUTO(profile) struct profile *profile = profile_create();
	struct run_cost cost = {.limit_bytes = memory_limit_bytes};

	TRY(run_file_connect(path, &database));

	struct reading reading = {path, database};

	TRY(reading_begin(&reading));
	TRY(load_facts(&reading, profile->facts));
	facts_drop_malformed(profile->facts);
	TRY(visit_chunks(&reading, add_cost, &cost));
	TRY(run_cost_check(&cost));
	TRY(visit_chunks(&reading, apply, profile));
	TRY(database_execute(database, "COMMIT"));
	TRY(profile_validate(profile));
	TRY(run_cost_check_profile(&cost, profile));
	profile_arrange(profile);
	*out = TAKE(profile);
	return NULL;
}

struct error *run_file_load(const char *path, struct profile **out)
{
	return run_file_load_within(path, 0, out);
}
