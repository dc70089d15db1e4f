#include "core/base/clock.h"
#include "store/catalog_private.h"
#include "store/catalog_users.h"

static const char *const kind_names[CREDENTIAL_KIND_COUNT] = {"session", "token", "link"};

static struct error *insert_credential(sqlite3 *database, enum credential_kind kind,
				       const char *secret_hash, int64_t user_id, int64_t expires_at)
{
	int64_t now = clock_unix_ms();

	TRY(database_run(database, "DELETE FROM credentials WHERE expires_at <= ?",
			 SQL_VALUES(sql_integer(now))));
	return database_run(
		database,
		"INSERT INTO credentials (kind, secret_hash, user_id, created_at, expires_at)"
		" VALUES (?, ?, ?, ?, nullif(?, 0))",
		SQL_VALUES(sql_text(kind_names[kind]), sql_text(secret_hash), sql_integer(user_id),
			   sql_integer(now), sql_integer(expires_at)));
}

struct error *catalog_add_credential(struct catalog *catalog, enum credential_kind kind,
				     const char *secret_hash, int64_t user_id, int64_t expires_at)
{
	LOCK_SCOPE(&catalog->lock);
	sqlite3 *database = catalog->database;

	TRY(database_execute(database, "BEGIN IMMEDIATE"));
	return database_conclude(
		database, insert_credential(database, kind, secret_hash, user_id, expires_at));
}

struct error *catalog_find_credential(struct catalog *catalog, enum credential_kind kind,
				      const char *secret_hash, int64_t *user_id)
{
	LOCK_SCOPE(&catalog->lock);

	TRY(database_query_integer(
		catalog->database,
		"SELECT user_id FROM credentials WHERE secret_hash = ? AND kind = ?"
		" AND (expires_at IS NULL OR expires_at > ?)",
		SQL_VALUES(sql_text(secret_hash), sql_text(kind_names[kind]),
			   sql_integer(clock_unix_ms())),
		user_id));
	if (kind != CREDENTIAL_LINK || !*user_id)
		return NULL;
	return database_run(catalog->database, "DELETE FROM credentials WHERE secret_hash = ?",
			    SQL_VALUES(sql_text(secret_hash)));
}

struct error *catalog_remove_credential(struct catalog *catalog, const char *secret_hash)
{
	LOCK_SCOPE(&catalog->lock);

	return database_run(catalog->database, "DELETE FROM credentials WHERE secret_hash = ?",
			    SQL_VALUES(sql_text(secret_hash)));
}

struct error *catalog_remove_tokens(struct catalog *catalog, int64_t user_id, int64_t *count)
{
	LOCK_SCOPE(&catalog->lock);

	TRY(database_run(catalog->database,
			 "DELETE FROM credentials WHERE kind = 'token' AND user_id = ?",
			 SQL_VALUES(sql_integer(user_id))));
	*count = sqlite3_changes(catalog->database);
	return NULL;
}
