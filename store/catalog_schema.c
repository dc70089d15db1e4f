#include "core/base/text.h"
#include "store/catalog_private.h"

#define CATALOG_APPLICATION_ID 0x50664374 /* "PfCt" */

/*
 * Migration N is at index N - 1, and `PRAGMA user_version` is the last that was applied. One that
 * has been released is never edited. AUTOINCREMENT keeps a deleted row's id from being used again,
 * so that an old link never shows something else. Dates are Unix milliseconds.
 */
static const char *const migrations[] = {
	"CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;"
	"INSERT INTO settings VALUES ('identity', random());"

	/* Without `has_name`, the name is a stand-in until the agent joins. `about` is JSON. */
	"CREATE TABLE nodes ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" name TEXT NOT NULL,"
	" folded_name TEXT NOT NULL UNIQUE,"
	" has_name INTEGER NOT NULL DEFAULT 1,"
	" secret_hash TEXT UNIQUE,"
	" token_hash TEXT UNIQUE,"
	" token_expires_at INTEGER,"
	" token_is_used INTEGER NOT NULL DEFAULT 0,"
	" is_revoked INTEGER NOT NULL DEFAULT 0,"
	" last_seen_at INTEGER,"
	" about TEXT);"
	"INSERT INTO nodes (id, name, folded_name) VALUES (1, 'local', 'local');"

	"CREATE TABLE users ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" name TEXT NOT NULL,"
	" folded_name TEXT NOT NULL UNIQUE,"
	" role TEXT NOT NULL,"
	" is_disabled INTEGER NOT NULL DEFAULT 0,"
	" password_hash TEXT NOT NULL,"
	" created_at INTEGER NOT NULL,"
	" last_login_at INTEGER);"

	/* A NULL node stands for all other joined nodes. `service_accounts` has a name a line. */
	"CREATE TABLE node_accounts ("
	" user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,"
	" node_id INTEGER REFERENCES nodes ON DELETE CASCADE,"
	" os_account TEXT,"
	" uses_server_account INTEGER NOT NULL DEFAULT 0,"
	" service_accounts TEXT NOT NULL DEFAULT '');"
	"CREATE UNIQUE INDEX node_accounts_by_user ON node_accounts (user_id, ifnull(node_id, 0));"

	/* An invitation has no user yet, but `terms`: the role and OS accounts, as JSON. */
	"CREATE TABLE credentials ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" kind TEXT NOT NULL,"
	" secret_hash TEXT NOT NULL UNIQUE,"
	" user_id INTEGER REFERENCES users ON DELETE CASCADE,"
	" creator_id INTEGER REFERENCES users ON DELETE CASCADE,"
	" name TEXT,"
	" terms TEXT,"
	" created_at INTEGER NOT NULL,"
	" expires_at INTEGER NOT NULL,"
	" last_used_at INTEGER,"
	" last_address TEXT);"
	"CREATE INDEX credentials_by_user ON credentials (user_id, kind);"

	/* It names users by text, since it outlives them. */
	"CREATE TABLE audit_log ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" at INTEGER NOT NULL,"
	" user_name TEXT,"
	" via TEXT,"
	" address TEXT,"
	" action TEXT NOT NULL,"
	" subject TEXT,"
	" refusal TEXT,"
	" search_text TEXT NOT NULL);"
	"CREATE INDEX audit_log_by_action ON audit_log (action);"
	"CREATE INDEX audit_log_refusals ON audit_log (user_name) WHERE refusal IS NOT NULL;"

	"CREATE TABLE projects ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" name TEXT NOT NULL,"
	" folded_name TEXT NOT NULL UNIQUE,"
	" owner_id INTEGER REFERENCES users ON DELETE SET NULL,"
	" created_at INTEGER NOT NULL);"

	/* The spec is last because it can be long, and a search reads every row. */
	"CREATE TABLE tasks ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" owner_id INTEGER NOT NULL REFERENCES users,"
	" created_at INTEGER NOT NULL,"
	" project_id INTEGER REFERENCES projects ON DELETE SET NULL,"
	" name TEXT NOT NULL,"
	" is_upload INTEGER NOT NULL DEFAULT 0,"
	" folded_series TEXT UNIQUE," /* its name, if further uploads can join it */
	" search_text TEXT NOT NULL,"
	" spec TEXT NOT NULL);"
	"CREATE INDEX tasks_by_project ON tasks (project_id);"

	/* Where a task runs. */
	"CREATE TABLE task_nodes ("
	" task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,"
	" node_id INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,"
	" PRIMARY KEY (task_id, node_id)) WITHOUT ROWID;"
	"CREATE INDEX task_nodes_by_node ON task_nodes (node_id);"

	"CREATE TABLE runs ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" task_id INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE,"
	" number INTEGER NOT NULL,"
	" round INTEGER NOT NULL DEFAULT 1,"
	" node_id INTEGER REFERENCES nodes," /* NULL for an upload */
	" user_id INTEGER NOT NULL REFERENCES users,"
	" created_at INTEGER NOT NULL,"
	" due_at INTEGER NOT NULL DEFAULT 0,"
	" is_stopping INTEGER NOT NULL DEFAULT 0,"
	" state TEXT NOT NULL,"
	" started_at INTEGER,"
	" finished_at INTEGER,"
	" has_data INTEGER NOT NULL DEFAULT 0,"
	" elapsed_s REAL,"
	" samples INTEGER,"
	" ending TEXT,"
	" exit_status INTEGER,"
	" error TEXT,"
	" finished_executions INTEGER,"
	" is_pinned INTEGER NOT NULL DEFAULT 0,"
	" size_bytes INTEGER," /* of its file; NULL until that is measured, once it has ended */
	/* Of an upload, whose settings may differ from those of the others in its series. */
	" upload_name TEXT,"
	" upload_host TEXT,"
	" upload_repeat REAL,"
	" upload_duration_s REAL,"
	" upload_work_count REAL,"
	" upload_work_unit TEXT,"
	" labels TEXT," /* each KEY=VALUE stands between two line feeds */
	/* What users add. `tags` is a JSON array, and `search_text` holds them and the note. */
	" work_count REAL,"
	" work_unit TEXT,"
	" tags TEXT,"
	" search_text TEXT,"
	" note TEXT);"
	"CREATE INDEX runs_by_task ON runs (task_id);"
	"CREATE INDEX runs_by_round ON runs (task_id, round);"
	"CREATE INDEX runs_unfinished ON runs (task_id) WHERE " RUN_IS_UNFINISHED ";"
	"CREATE INDEX runs_remarked ON runs (task_id) WHERE search_text IS NOT NULL;"
	"CREATE INDEX runs_tagged ON runs (task_id) WHERE tags <> '[]';"
	"CREATE INDEX runs_by_node ON runs (node_id);"
	"CREATE INDEX runs_by_state ON runs (state, node_id);"
	"CREATE INDEX runs_pinned ON runs (task_id) WHERE is_pinned;"
	"CREATE INDEX runs_unmeasured ON runs (id) WHERE size_bytes IS NULL AND has_data;"

	/* A schedule acts as its task's owner. `next_at` is 0 while it is paused, or once it is
	   over. */
	"CREATE TABLE schedules ("
	" task_id INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,"
	" kind TEXT NOT NULL,"
	" at INTEGER NOT NULL,"
	" time_of_day_s INTEGER NOT NULL,"
	" every_minutes INTEGER NOT NULL,"
	" time_zone TEXT NOT NULL,"
	" is_paused INTEGER NOT NULL,"
	" next_at INTEGER NOT NULL,"
	" last_due_at INTEGER NOT NULL,"
	" last_at INTEGER NOT NULL,"
	" last_round INTEGER NOT NULL,"
	" last_reason TEXT);"

	/* `node_ids` is a JSON array. A node that is gone stays in it, so that none takes its
	   place. */
	"CREATE TABLE templates ("
	" id INTEGER PRIMARY KEY AUTOINCREMENT,"
	" name TEXT NOT NULL,"
	" folded_name TEXT NOT NULL UNIQUE,"
	" owner_id INTEGER NOT NULL REFERENCES users,"
	" changed_at INTEGER NOT NULL,"
	" changed_by TEXT NOT NULL,"
	" project_id INTEGER REFERENCES projects ON DELETE SET NULL,"
	" node_ids TEXT NOT NULL,"
	" spec TEXT NOT NULL);"

	/* A few figures of each run that has ended, as JSON, so that a trend opens no run file. */
	"CREATE TABLE run_figures ("
	" run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,"
	" figures TEXT NOT NULL);"

	"CREATE TABLE run_outputs ("
	" run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,"
	" total_bytes INTEGER NOT NULL,"
	" head_bytes INTEGER NOT NULL,"
	" bytes BLOB NOT NULL);",
};

static struct error *read_version(sqlite3 *database, const char *path, int64_t *version)
{
	int64_t application = 0;
	int64_t table_count = 0;

	TRY(database_query_integer(database, "PRAGMA application_id", NULL, &application));
	TRY(database_query_integer(database, "PRAGMA user_version", NULL, version));
	TRY(database_query_integer(database, "SELECT count(*) FROM sqlite_master", NULL,
				   &table_count));
	if (*version < 0 || (table_count && application != CATALOG_APPLICATION_ID))
		return error_create(ERROR_CORRUPT, "Give --data another folder.",
				    "%s is not a Perfboard catalog", path);
	if (*version > (int64_t)ARRAY_LENGTH(migrations))
		return error_create(ERROR_UNSUPPORTED,
				    "Upgrade Perfboard, or give --data another folder.",
				    "%s was written by a newer Perfboard: its schema is %lld, and "
				    "this version knows up to %zu",
				    path, (long long)*version, ARRAY_LENGTH(migrations));
	return NULL;
}

static struct error *apply_migrations(sqlite3 *database)
{
	int64_t version = 0;

	TRY(read_version(database, sqlite3_db_filename(database, "main"), &version));
	for (size_t next = (size_t)version; next < ARRAY_LENGTH(migrations); next++) {
		AUTO_FREE char *stamp =
			text_format("PRAGMA application_id = %d; PRAGMA user_version = %zu",
				    CATALOG_APPLICATION_ID, next + 1);

		TRY(database_execute(database, migrations[next]));
		TRY(database_execute(database, stamp));
	}
	return NULL;
}

struct error *catalog_migrate(sqlite3 *database)
{
	TRY(database_execute(database, "BEGIN IMMEDIATE"));
	return database_conclude(database, apply_migrations(database));
}

struct error *catalog_verify(sqlite3 *database, const char *name)
{
	AUTO(statement) sqlite3_stmt *check = NULL;
	int64_t version = 0;
	AUTO(error) struct error *error = read_version(database, name, &version);

	if (!error)
		error = database_prepare(database, "PRAGMA integrity_check(1)", NULL, &check);
	if (!error && statement_next(check, &error) && text_equals(statement_text(check, 0), "ok"))
		return NULL;
	if (error && error->kind != ERROR_CORRUPT)
		return TAKE(error);
	return error_create(ERROR_CORRUPT, "Go back to an earlier backup.", "%s is damaged", name);
}
