#include "store/database.h"

#include <string.h>

#include "core/base/text.h"

enum {
	BUSY_TIMEOUT_MS = 30 * 1000
};

static struct error *describe_failure(sqlite3 *database, const char *path)
{
	const char *reason = sqlite3_errmsg(database);

	switch (sqlite3_errcode(database) & 0xff) {
	case SQLITE_FULL:
		return error_create(ERROR_FAILED, "Free some space on that disk.",
				    "Cannot write %s: the disk is full", path);
	case SQLITE_CANTOPEN:
	case SQLITE_READONLY:
	case SQLITE_PERM:
		return error_create(ERROR_FAILED,
				    "Check the permissions of the file and its folder.",
				    "Cannot use %s: %s", path, reason);
	case SQLITE_CORRUPT:
	case SQLITE_NOTADB:
		return error_create(ERROR_CORRUPT, "Restore the file from a copy.",
				    "%s is damaged: %s", path, reason);
	case SQLITE_BUSY:
		return error_create(ERROR_BUSY, "Try again when the other program has finished.",
				    "%s is locked by another program", path);
	case SQLITE_CONSTRAINT:
		return error_create(ERROR_CONFLICT, NULL, "Cannot change %s: %s", path, reason);
	default:
		return error_create(ERROR_FAILED, "Check the file and the disk that holds it.",
				    "Cannot use %s: %s", path, reason);
	}
}

struct error *database_error(sqlite3 *database)
{
	return describe_failure(database, sqlite3_db_filename(database, "main"));
}

void database_set_patient(sqlite3 *database, bool is_patient)
{
	sqlite3_busy_timeout(database, is_patient ? BUSY_TIMEOUT_MS : 0);
}

struct error *database_open(const char *path, int flags, sqlite3 **out)
{
	AUTO(database) sqlite3 *database = NULL;
	/* SQLite gives ":memory:" and "file:..." meanings of their own. */
	AUTO_FREE char *plain_path = text_format("%s%s", path[0] == '/' ? "" : "./", path);

	if (sqlite3_open_v2(plain_path, &database, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
		return describe_failure(database, path);
	database_set_patient(database, true);
	sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FKEY, 1, NULL);
	*out = TAKE(database);
	return NULL;
}

struct error *database_execute(sqlite3 *database, const char *sql)
{
	if (sqlite3_exec(database, sql, NULL, NULL, NULL) != SQLITE_OK)
		return database_error(database);
	return NULL;
}

struct sql_value sql_integer(int64_t value)
{
	return (struct sql_value){.type = SQLITE_INTEGER, .integer = value};
}

struct sql_value sql_real(double value)
{
	return (struct sql_value){.type = SQLITE_FLOAT, .real = value};
}

struct sql_value sql_text(const char *text)
{
	if (!text)
		return (struct sql_value){.type = SQLITE_NULL};
	return (struct sql_value){.type = SQLITE_TEXT, .bytes = text, .size = strlen(text)};
}

struct sql_value sql_blob(const void *bytes, size_t size)
{
	return (struct sql_value){.type = SQLITE_BLOB, .bytes = bytes ? bytes : "", .size = size};
}

static int bind_value(sqlite3_stmt *statement, int position, const struct sql_value *value)
{
	switch (value->type) {
	case SQLITE_INTEGER:
		return sqlite3_bind_int64(statement, position, value->integer);
	case SQLITE_FLOAT:
		return sqlite3_bind_double(statement, position, value->real);
	case SQLITE_TEXT:
		return sqlite3_bind_text64(statement, position, value->bytes, value->size,
					   SQLITE_STATIC, SQLITE_UTF8);
	case SQLITE_BLOB:
		return sqlite3_bind_blob64(statement, position, value->bytes, value->size,
					   SQLITE_STATIC);
	default:
		return sqlite3_bind_null(statement, position);
	}
}

struct error *database_reuse(sqlite3 *database, const char *sql, const struct sql_value *values,
			     sqlite3_stmt **statement)
{
	if (*statement)
		sqlite3_reset(*statement);
	else if (sqlite3_prepare_v2(database, sql, -1, statement, NULL) != SQLITE_OK)
		return database_error(database);
	for (int i = 0; values && values[i].type; i++) {
		if (bind_value(*statement, i + 1, &values[i]) != SQLITE_OK)
			return database_error(database);
	}
	return NULL;
}

struct error *database_prepare(sqlite3 *database, const char *sql, const struct sql_value *values,
			       sqlite3_stmt **out)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;

	TRY(database_reuse(database, sql, values, &statement));
	*out = TAKE(statement);
	return NULL;
}

bool statement_next(sqlite3_stmt *statement, struct error **error)
{
	int result = sqlite3_step(statement);

	if (result != SQLITE_ROW && result != SQLITE_DONE)
		*error = database_error(sqlite3_db_handle(statement));
	return result == SQLITE_ROW;
}

struct error *database_query_integer(sqlite3 *database, const char *sql,
				     const struct sql_value *values, int64_t *out)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database, sql, values, &statement));
	*out = statement_next(statement, &error) ? sqlite3_column_int64(statement, 0) : 0;
	return error;
}

struct error *database_run(sqlite3 *database, const char *sql, const struct sql_value *values)
{
	int64_t ignored = 0;

	return database_query_integer(database, sql, values, &ignored);
}

struct error *database_conclude(sqlite3 *database, struct error *outcome)
{
	if (!outcome)
		outcome = database_execute(database, "COMMIT");
	/* Some failures roll the transaction back by themselves. */
	if (outcome && !sqlite3_get_autocommit(database))
		sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
	return outcome;
}
