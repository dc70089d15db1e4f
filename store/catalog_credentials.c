#include "store/catalog_credentials.h"

#include "store/catalog_users_private.h"

#define EXPIRED_TOKENS_KEPT_MS (30 * MS_PER_DAY)

/* ?1 is the time, and ?2 is how long an expired token is kept. */
#define IS_KEPT "(expires_at > ?1 - iif(kind = 'token', ?2, 0))"
#define KEPT_VALUES sql_integer(clock_unix_ms()), sql_integer(EXPIRED_TOKENS_KEPT_MS)

#define SELECT_CREDENTIALS                                                                         \
	"SELECT id, kind, user_id, (SELECT name FROM users WHERE id = user_id), creator_id,"       \
	" (SELECT name FROM users WHERE id = creator_id), name, terms, created_at, expires_at,"    \
	" last_used_at, last_address FROM credentials WHERE " IS_KEPT

const char *const credential_kind_names[CREDENTIAL_KIND_COUNT] = {"session", "token", "view-link",
								  "invitation", "reset"};

void credential_deinit(struct credential *credential)
{
	free(credential->user_name);
	free(credential->creator_name);
	free(credential->name);
	free(credential->terms);
	free(credential->last_address);
	*credential = (struct credential){0};
}

bool credential_has_expired(const struct credential *credential)
{
	return credential->expires_at <= clock_unix_ms();
}

void credential_list_deinit(struct credential_list *list)
{
	VECTOR_EACH(credential, &list->credentials)
		credential_deinit(credential);
	vector_deinit(&list->credentials);
}

static struct error *check_holder(sqlite3 *database, const struct user *holder)
{
	AUTO(user) struct user now = {0};

	TRY(users_select(database, holder->id, &now));
	if (now.is_disabled)
		return error_create(ERROR_CONFLICT, "An admin can enable the user again.",
				    "%s is disabled", now.name);
	if (!text_equals(now.password_hash, holder->password_hash))
		return error_create(ERROR_CONFLICT, "Try again.",
				    "The password of %s has just been changed", now.name);
	return NULL;
}

static struct error *check_creator(sqlite3 *database, int64_t id)
{
	AUTO(user) struct user creator = {0};

	TRY(users_select(database, id, &creator));
	if (creator.is_disabled || creator.role != ROLE_ADMIN)
		return error_create(ERROR_FORBIDDEN, NULL, "%s is no longer an admin",
				    creator.name);
	return NULL;
}

static struct error *make_room(sqlite3 *database, const struct credential *added)
{
	const char *kind = credential_kind_names[added->kind];
	int64_t count = 0;

	TRY(database_run(database, "DELETE FROM credentials WHERE NOT " IS_KEPT,
			 SQL_VALUES(KEPT_VALUES)));
	if (added->kind != CREDENTIAL_TOKEN && added->kind != CREDENTIAL_INVITATION)
		return database_run(
			database,
			"DELETE FROM credentials WHERE id IN (SELECT id FROM credentials WHERE"
			" user_id = ? AND kind = ? ORDER BY last_used_at DESC LIMIT -1 OFFSET ?)",
			SQL_VALUES(sql_integer(added->user_id), sql_text(kind),
				   sql_integer(added->kind == CREDENTIAL_RESET
						       ? 0
						       : CREDENTIAL_LIMIT - 1)));
	TRY(database_query_integer(database,
				   "SELECT count(*) FROM credentials WHERE user_id IS nullif(?, 0)"
				   " AND kind = ? AND expires_at > ?",
				   SQL_VALUES(sql_integer(added->user_id), sql_text(kind),
					      sql_integer(added->created_at)),
				   &count));
	if (count >= CREDENTIAL_LIMIT)
		return error_create(ERROR_CONFLICT, "Revoke some first.",
				    "There are already %d %ss", CREDENTIAL_LIMIT, kind);
	return NULL;
}

static struct error *insert_credential(sqlite3 *database, const struct user *holder,
				       const char *secret_hash, struct credential *added)
{
	if (holder)
		TRY(check_holder(database, holder));
	if (added->creator_id)
		TRY(check_creator(database, added->creator_id));
	TRY(make_room(database, added));
	TRY(database_run(
		database,
		"INSERT INTO credentials (kind, secret_hash, user_id, creator_id, name, terms,"
		" created_at, expires_at, last_used_at, last_address)"
		" VALUES (?, ?, nullif(?, 0), nullif(?, 0), ?, ?, ?, ?, nullif(?, 0), ?)",
		SQL_VALUES(sql_text(credential_kind_names[added->kind]), sql_text(secret_hash),
			   sql_integer(added->user_id), sql_integer(added->creator_id),
			   sql_text(added->name), sql_text(added->terms),
			   sql_integer(added->created_at), sql_integer(added->expires_at),
			   sql_integer(added->last_used_at), sql_text(added->last_address))));
	added->id = sqlite3_last_insert_rowid(database);
	if (added->kind != CREDENTIAL_SESSION)
		return NULL;
	return database_run(
		database, "UPDATE users SET last_login_at = ? WHERE id = ?",
		SQL_VALUES(sql_integer(added->created_at), sql_integer(added->user_id)));
}

struct error *catalog_add_credential(struct catalog *catalog, const struct user *holder,
				     const char *secret_hash, struct credential *credential)
{
	CATALOG_SCOPE(catalog);
	sqlite3 *database = catalog->database;

	credential->created_at = clock_unix_ms();
	if (holder) {
		credential->user_id = holder->id;
		text_replace(&credential->user_name, text_copy(holder->name));
	}
	TRY(database_execute(database, "BEGIN IMMEDIATE"));
	return database_conclude(database,
				 insert_credential(database, holder, secret_hash, credential));
}

static struct credential read_credential(sqlite3_stmt *row)
{
	int kind = text_index(statement_text(row, 1), credential_kind_names, CREDENTIAL_KIND_COUNT);

	return (struct credential){
		.id = sqlite3_column_int64(row, 0),
		/* Only `perfboard view` takes that kind, and its catalog is its own. */
		.kind = kind < 0 ? CREDENTIAL_VIEW_LINK : (enum credential_kind)kind,
		.user_id = sqlite3_column_int64(row, 2),
		.user_name = text_copy(statement_text(row, 3)),
		.creator_id = sqlite3_column_int64(row, 4),
		.creator_name = text_copy(statement_text(row, 5)),
		.name = text_copy(statement_text(row, 6)),
		.terms = text_copy(statement_text(row, 7)),
		.created_at = sqlite3_column_int64(row, 8),
		.expires_at = sqlite3_column_int64(row, 9),
		.last_used_at = sqlite3_column_int64(row, 10),
		.last_address = text_copy(statement_text(row, 11)),
	};
}

static struct error *select_credential(sqlite3 *database, const char *sql, struct sql_value key,
				       struct credential *out)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database, sql, SQL_VALUES(KEPT_VALUES, key), &statement));
	*out = statement_next(statement, &error) ? read_credential(statement)
						 : (struct credential){0};
	return error;
}

static struct error *delete_credential(sqlite3 *database, int64_t id)
{
	return database_run(database, "DELETE FROM credentials WHERE id = ?",
			    SQL_VALUES(sql_integer(id)));
}

struct error *catalog_find_credential(struct catalog *catalog, const char *secret_hash,
				      struct credential *out)
{
	CATALOG_SCOPE(catalog);

	return select_credential(catalog->database, SELECT_CREDENTIALS " AND secret_hash = ?3",
				 sql_text(secret_hash), out);
}

struct error *catalog_get_credential(struct catalog *catalog, int64_t id, struct credential *out)
{
	CATALOG_SCOPE(catalog);

	return select_credential(catalog->database, SELECT_CREDENTIALS " AND id = ?3",
				 sql_integer(id), out);
}

struct error *catalog_list_credentials(struct catalog *catalog, enum credential_kind kind,
				       int64_t user_id, struct credential_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     SELECT_CREDENTIALS
			     " AND kind = ?3 AND ?4 IN (0, user_id) ORDER BY id DESC",
			     SQL_VALUES(KEPT_VALUES, sql_text(credential_kind_names[kind]),
					sql_integer(user_id)),
			     &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->credentials, read_credential(statement));
	return error;
}

struct error *catalog_note_credential_use(struct catalog *catalog,
					  const struct credential *credential)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "UPDATE credentials SET last_used_at = ?1, last_address = ?2,"
			    " expires_at = ?3 WHERE id = ?4 AND ifnull(last_used_at, 0) < ?1",
			    SQL_VALUES(sql_integer(credential->last_used_at),
				       sql_text(credential->last_address),
				       sql_integer(credential->expires_at),
				       sql_integer(credential->id)));
}

struct error *catalog_limit_idle_sessions(struct catalog *catalog, int64_t idle_ms)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "UPDATE credentials SET expires_at = last_used_at + ?1"
			    " WHERE kind = 'session' AND expires_at > last_used_at + ?1",
			    SQL_VALUES(sql_integer(idle_ms)));
}

struct error *catalog_remove_credential(struct catalog *catalog, int64_t id)
{
	CATALOG_SCOPE(catalog);

	return delete_credential(catalog->database, id);
}

static struct error *redeem(struct catalog *catalog, const struct credential *link,
			    const char *name, const struct user_change *change, struct user *out)
{
	TRY(delete_credential(catalog->database, link->id));
	if (!sqlite3_changes(catalog->database))
		return error_create(ERROR_UNAUTHENTICATED, "Ask an admin for a new one.",
				    "This link has just been used or revoked");
	if (link->kind == CREDENTIAL_INVITATION)
		return users_insert(catalog, name, change, out);
	return users_update(catalog->database, link->user_id, change, out);
}

struct error *catalog_redeem_link(struct catalog *catalog, const struct credential *link,
				  const char *name, const struct user_change *change,
				  struct user *out)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, redeem(catalog, link, name, change, out));
}
