/* Reading users. */
#include <string.h>

#include "store/catalog_users_private.h"

#define SELECT_USERS                                                                               \
	"SELECT id, name, role, is_disabled, password_hash, created_at, last_login_at FROM users "

const char *const role_names[ROLE_COUNT] = {"viewer", "member", "admin"};

void user_deinit(struct user *user)
{
	free(user->name);
	free(user->password_hash);
	VECTOR_EACH(account, &user->accounts) {
		free(account->node_name);
		free(account->os_account);
		text_list_deinit(&account->service_accounts);
	}
	vector_deinit(&user->accounts);
	*user = (struct user){0};
}

void user_list_deinit(struct user_list *list)
{
	VECTOR_EACH(user, &list->users)
		user_deinit(user);
	vector_deinit(&list->users);
}

const struct node_account *user_account_on(const struct user *user, int64_t node_id)
{
	static const struct node_account none = {0};
	const struct node_account *found = &none;

	VECTOR_EACH(account, &user->accounts) {
		if (account->node_id == node_id)
			return account;
		if (account->node_id == JOINED_NODES_ID && node_id != LOCAL_NODE_ID)
			found = account;
	}
	return found;
}

static struct text_list split_lines(const char *text)
{
	AUTO_FREE char *copy = text[0] ? text_copy(text) : NULL;
	struct text_list lines = {0};

	for (char *rest = copy; rest;)
		text_list_add(&lines, strsep(&rest, "\n"));
	return lines;
}

static struct node_account read_account(sqlite3_stmt *row)
{
	return (struct node_account){
		.node_id = sqlite3_column_int64(row, 0),
		.node_name = text_copy(statement_text(row, 1)),
		.os_account = text_copy(statement_text(row, 2)),
		.uses_server_account = sqlite3_column_int(row, 3),
		.service_accounts = split_lines(statement_text(row, 4)),
	};
}

static struct error *select_accounts(sqlite3 *database, struct user *user)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(
		database,
		"SELECT node_id, nodes.name, os_account, uses_server_account, service_accounts"
		" FROM node_accounts LEFT JOIN nodes ON nodes.id = node_id"
		" WHERE user_id = ? ORDER BY node_id",
		SQL_VALUES(sql_integer(user->id)), &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&user->accounts, read_account(statement));
	return error;
}

static struct user read_user(sqlite3_stmt *row)
{
	int role = text_index(statement_text(row, 2), role_names, ROLE_COUNT);

	return (struct user){
		.id = sqlite3_column_int64(row, 0),
		.name = text_copy(statement_text(row, 1)),
		.role = role < 0 ? ROLE_VIEWER : (enum role)role,
		.is_disabled = sqlite3_column_int(row, 3),
		.password_hash = text_copy(statement_text(row, 4)),
		.created_at = sqlite3_column_int64(row, 5),
		.last_login_at = sqlite3_column_int64(row, 6),
	};
}

/* Leaves out->id zero if there is no such user. */
static struct error *select_user(sqlite3 *database, const char *sql, struct sql_value key,
				 struct user *out)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	*out = (struct user){0};
	TRY(database_prepare(database, sql, SQL_VALUES(key), &statement));
	if (!statement_next(statement, &error))
		return error;
	*out = read_user(statement);
	return select_accounts(database, out);
}

struct error *users_select(sqlite3 *database, int64_t id, struct user *out)
{
	TRY(select_user(database, SELECT_USERS "WHERE id = ?", sql_integer(id), out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, NULL, "There is no user %lld", (long long)id);
	return NULL;
}

struct error *catalog_get_user(struct catalog *catalog, int64_t id, struct user *out)
{
	CATALOG_SCOPE(catalog);

	return users_select(catalog->database, id, out);
}

char *catalog_user_key(const struct catalog *catalog, const char *name)
{
	AUTO_FREE char *trimmed = text_trim(name);

	return catalog_fold_case(catalog, trimmed);
}

struct error *catalog_find_user(struct catalog *catalog, const char *name, struct user *out)
{
	AUTO_FREE char *folded = catalog_user_key(catalog, name);
	CATALOG_SCOPE(catalog);

	TRY(select_user(catalog->database, SELECT_USERS "WHERE folded_name = ?", sql_text(folded),
			out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, "`perfboard user list` shows the users.",
				    "There is no user \"%s\"", name);
	return NULL;
}

struct error *catalog_list_users(struct catalog *catalog, struct user_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, SELECT_USERS "ORDER BY folded_name", NULL,
			     &statement));
	while (statement_next(statement, &error)) {
		VECTOR_PUSH(&out->users, read_user(statement));
		TRY(select_accounts(catalog->database, &VECTOR_LAST(&out->users)));
	}
	return error;
}

struct error *users_query_has_admin(sqlite3 *database, bool *out)
{
	int64_t found = 0;

	TRY(database_query_integer(database,
				   "SELECT 1 FROM users WHERE role = 'admin' AND NOT is_disabled",
				   NULL, &found));
	*out = found != 0;
	return NULL;
}

struct error *catalog_has_admin(struct catalog *catalog, bool *out)
{
	CATALOG_SCOPE(catalog);

	return users_query_has_admin(catalog->database, out);
}
