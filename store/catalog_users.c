#include "store/catalog_users.h"

#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"
#include "store/catalog_private.h"

#define SELECT_USERS                                                                               \
	"SELECT id, users.name, role, password_hash, os_accounts.name, node_id,"                   \
	" (SELECT group_concat(granted.name, char(10)) FROM service_accounts AS granted"           \
	"  WHERE granted.user_id = id AND granted.node_id = ?1)"                                   \
	" FROM users LEFT JOIN os_accounts ON user_id = id AND node_id = ?1 "

const char *const role_names[ROLE_COUNT] = {"viewer", "member", "admin"};

void user_deinit(struct user *user)
{
	free(user->name);
	free(user->password_hash);
	free(user->os_account);
	text_list_deinit(&user->service_accounts);
	*user = (struct user){0};
}

void user_list_deinit(struct user_list *list)
{
	VECTOR_EACH(user, &list->users)
		user_deinit(user);
	vector_deinit(&list->users);
}

static struct text_list split_lines(const char *text)
{
	AUTO_FREE char *copy = text_copy(text);
	struct text_list lines = {0};

	for (char *rest = copy; rest;)
		text_list_add(&lines, strsep(&rest, "\n"));
	return lines;
}

static struct user read_user(sqlite3_stmt *row)
{
	int role = text_index(statement_text(row, 2), role_names, ROLE_COUNT);

	return (struct user){
		.id = sqlite3_column_int64(row, 0),
		.name = text_copy(statement_text(row, 1)),
		.role = role < 0 ? ROLE_VIEWER : (enum role)role,
		.password_hash = text_copy(statement_text(row, 3)),
		.os_account = text_copy(statement_text(row, 4)),
		.uses_server_account = !statement_text(row, 4) && sqlite3_column_int64(row, 5),
		.service_accounts = split_lines(statement_text(row, 6)),
	};
}

/* Leaves out->id zero if there is no such user. */
static struct error *select_user(struct catalog *catalog, const char *sql, struct sql_value key,
				 struct user *out)
{
	LOCK_SCOPE(&catalog->lock);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, sql, SQL_VALUES(sql_integer(LOCAL_NODE_ID), key),
			     &statement));
	*out = statement_next(statement, &error) ? read_user(statement) : (struct user){0};
	return error;
}

struct error *catalog_get_user(struct catalog *catalog, int64_t id, struct user *out)
{
	TRY(select_user(catalog, SELECT_USERS "WHERE id = ?", sql_integer(id), out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, NULL, "There is no user %lld", (long long)id);
	return NULL;
}

struct error *catalog_find_user(struct catalog *catalog, const char *name, struct user *out)
{
	AUTO_FREE char *trimmed = text_trim(name);
	AUTO_FREE char *folded = catalog_fold_case(catalog, trimmed);

	TRY(select_user(catalog, SELECT_USERS "WHERE folded_name = ?", sql_text(folded), out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, "`perfboard user list` shows the users.",
				    "There is no user \"%s\"", trimmed);
	return NULL;
}

struct error *catalog_list_users(struct catalog *catalog, struct user_list *out)
{
	LOCK_SCOPE(&catalog->lock);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, SELECT_USERS "ORDER BY folded_name",
			     SQL_VALUES(sql_integer(LOCAL_NODE_ID)), &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->users, read_user(statement));
	return error;
}

static struct error *query_has_admin(sqlite3 *database, bool *out)
{
	int64_t found = 0;

	TRY(database_query_integer(database, "SELECT 1 FROM users WHERE role = 'admin'", NULL,
				   &found));
	*out = found != 0;
	return NULL;
}

struct error *catalog_has_admin(struct catalog *catalog, bool *out)
{
	LOCK_SCOPE(&catalog->lock);

	return query_has_admin(catalog->database, out);
}

static struct error *store_os_account(sqlite3 *database, const struct user *user)
{
	if (!user->os_account && !user->uses_server_account)
		return database_run(database,
				    "DELETE FROM os_accounts WHERE user_id = ? AND node_id = ?",
				    SQL_VALUES(sql_integer(user->id), sql_integer(LOCAL_NODE_ID)));
	return database_run(database, "INSERT OR REPLACE INTO os_accounts VALUES (?, ?, ?)",
			    SQL_VALUES(sql_integer(user->id), sql_integer(LOCAL_NODE_ID),
				       sql_text(user->os_account)));
}

static struct error *store_accounts(sqlite3 *database, const struct user *user)
{
	TRY(database_run(database, "DELETE FROM service_accounts WHERE user_id = ? AND node_id = ?",
			 SQL_VALUES(sql_integer(user->id), sql_integer(LOCAL_NODE_ID))));
	VECTOR_EACH(name, &user->service_accounts)
		TRY(database_run(database,
				 "INSERT OR IGNORE INTO service_accounts VALUES (?, ?, ?)",
				 SQL_VALUES(sql_integer(user->id), sql_integer(LOCAL_NODE_ID),
					    sql_text(*name))));
	return store_os_account(database, user);
}

static struct error *insert_user(struct catalog *catalog, struct user *user,
				 enum user_condition condition)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, user->name);
	sqlite3 *database = catalog->database;
	bool has_admin = false;
	int64_t is_taken = 0;

	TRY(query_has_admin(database, &has_admin));
	if (has_admin && condition == USER_IF_NO_ADMIN)
		return error_create(ERROR_UNAUTHENTICATED, "Log in instead.",
				    "This server already has an admin");
	TRY(database_query_integer(database, "SELECT 1 FROM users WHERE folded_name = ?",
				   SQL_VALUES(sql_text(folded)), &is_taken));
	if (is_taken)
		return error_with_field(
			error_create(ERROR_CONFLICT,
				     "Choose another name, or change that user with `perfboard "
				     "user set`.",
				     "There is already a user \"%s\"", user->name),
			"name");
	TRY(database_run(database,
			 "INSERT INTO users (name, folded_name, role, password_hash, created_at)"
			 " VALUES (?, ?, ?, ?, ?)",
			 SQL_VALUES(sql_text(user->name), sql_text(folded),
				    sql_text(role_names[user->role]), sql_text(user->password_hash),
				    sql_integer(clock_unix_ms()))));
	user->id = sqlite3_last_insert_rowid(database);
	user->uses_server_account = user->role == ROLE_ADMIN && !has_admin && !user->os_account;
	return store_accounts(database, user);
}

struct error *catalog_add_user(struct catalog *catalog, struct user *user,
			       enum user_condition condition)
{
	LOCK_SCOPE(&catalog->lock);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, insert_user(catalog, user, condition));
}

static struct error *update_user(sqlite3 *database, const struct user *user)
{
	bool had_admin = false;
	bool has_admin = false;

	TRY(query_has_admin(database, &had_admin));
	TRY(database_run(database,
			 "DELETE FROM credentials WHERE kind = 'session' AND user_id ="
			 " (SELECT id FROM users WHERE id = ? AND password_hash != ?)",
			 SQL_VALUES(sql_integer(user->id), sql_text(user->password_hash))));
	TRY(database_run(database, "UPDATE users SET role = ?, password_hash = ? WHERE id = ?",
			 SQL_VALUES(sql_text(role_names[user->role]), sql_text(user->password_hash),
				    sql_integer(user->id))));
	TRY(query_has_admin(database, &has_admin));
	/* This also keeps a first-admin link that was used from working again. */
	if (had_admin && !has_admin)
		return error_create(ERROR_CONFLICT, "Make someone else an admin first.",
				    "%s is the only admin", user->name);
	return store_accounts(database, user);
}

struct error *catalog_update_user(struct catalog *catalog, const struct user *user)
{
	LOCK_SCOPE(&catalog->lock);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, update_user(catalog->database, user));
}
