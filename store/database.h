/* A thin layer over SQLite that turns its codes into errors. A connection has one user at a time.
 */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"

/* Opens with SQLITE_OPEN_* `flags`, foreign keys on, and the file's schema not trusted. */
struct error *database_open(const char *path, int flags, sqlite3 **out);

/* Whether to wait for another program's lock, as a new connection does, or to fail at once. */
void database_set_patient(sqlite3 *database, bool is_patient);

/* The connection's last error, with a remedy. */
struct error *database_error(sqlite3 *database);

/* Runs statements that have no parameters. */
struct error *database_execute(sqlite3 *database, const char *sql);

/* A value for a `?`. Its bytes are borrowed until the statement is finalized. */
struct sql_value {
	int type; /* SQLITE_INTEGER, SQLITE_TEXT, ...; zero ends a list */
	int64_t integer;
	double real;
	const void *bytes;
	size_t size;
};

struct sql_value sql_integer(int64_t value);
struct sql_value sql_real(double value);
struct sql_value sql_text(const char *text); /* NULL is bound as NULL */
struct sql_value sql_blob(const void *bytes, size_t size);

#define SQL_VALUES(...) ((const struct sql_value[]){__VA_ARGS__, {0}})

/* Prepares one statement and binds `values`, which may be NULL. */
struct error *database_prepare(sqlite3 *database, const char *sql, const struct sql_value *values,
			       sqlite3_stmt **out);

/* The same if *statement is NULL. Otherwise it starts that over, with these values. */
struct error *database_reuse(sqlite3 *database, const char *sql, const struct sql_value *values,
			     sqlite3_stmt **statement);

/* Runs one statement for its effect. */
struct error *database_run(sqlite3 *database, const char *sql, const struct sql_value *values);

/* Runs a query and takes its first value, or zero if there is none. */
struct error *database_query_integer(sqlite3 *database, const char *sql,
				     const struct sql_value *values, int64_t *out);

/* Steps to the next row. At the end or on a failure it returns false; a failure sets *error. */
bool statement_next(sqlite3_stmt *statement, struct error **error);

/* Ends the open transaction: commits if `outcome` is NULL, else rolls back and returns it. */
struct error *database_conclude(sqlite3 *database, struct error *outcome);

static inline void database_cleanup(sqlite3 **database)
{
	sqlite3_close_v2(*database);
}

static inline void statement_cleanup(sqlite3_stmt **statement)
{
	sqlite3_finalize(*statement);
}
