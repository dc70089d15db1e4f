/* Adding, changing and deleting users. */
#include "core/base/buffer.h"
#include "store/catalog_users_private.h"

void user_change_deinit(struct user_change *change)
{
	free(change->password_hash);
	VECTOR_EACH(account, &change->accounts) {
		free(account->node_name);
		free(account->os_account);
		text_list_deinit(&account->service_accounts);
	}
	vector_deinit(&change->accounts);
	*change = (struct user_change){0};
}

struct account_change *user_change_add_account(struct user_change *change)
{
	VECTOR_PUSH(&change->accounts, (struct account_change){.node_id = JOINED_NODES_ID});
	return &VECTOR_LAST(&change->accounts);
}

static char *join_lines(const struct text_list *lines)
{
	struct buffer text = {0};

	VECTOR_EACH(line, lines)
		buffer_format(&text, "%s%s", text.size ? "\n" : "", *line);
	return buffer_take(&text);
}

static struct error *store_account(sqlite3 *database, int64_t user_id,
				   const struct account_change *change)
{
	AUTO(user) struct user user = {0};

	TRY(users_select(database, user_id, &user));

	const struct node_account *old = user_account_on(&user, change->node_id);
	const char *os_account = change->sets_os_account ? change->os_account : old->os_account;
	bool uses_server_account =
		change->sets_os_account ? change->uses_server_account : old->uses_server_account;
	AUTO_FREE char *granted = join_lines(
		change->sets_service_accounts ? &change->service_accounts : &old->service_accounts);
	/* On a joined node an empty entry says something: that the default does not hold there. */
	bool says_nothing =
		!os_account && !uses_server_account && !granted[0] &&
		(change->node_id == LOCAL_NODE_ID || change->node_id == JOINED_NODES_ID);

	TRY(database_run(database,
			 "DELETE FROM node_accounts WHERE user_id = ? AND ifnull(node_id, 0) = ?",
			 SQL_VALUES(sql_integer(user_id), sql_integer(change->node_id))));
	if (change->is_removal || says_nothing)
		return NULL;
	/* An invitation can outlive a node that it names. */
	return database_run(database,
			    "INSERT INTO node_accounts SELECT ?1, nullif(?2, 0), ?3, ?4, ?5"
			    " WHERE ?2 = 0 OR ?2 IN (SELECT id FROM nodes)",
			    SQL_VALUES(sql_integer(user_id), sql_integer(change->node_id),
				       sql_text(os_account), sql_integer(uses_server_account),
				       sql_text(granted)));
}

static struct error *store_password(sqlite3 *database, int64_t id, const struct user_change *change)
{
	TRY(database_run(database, "UPDATE users SET password_hash = ? WHERE id = ?",
			 SQL_VALUES(sql_text(change->password_hash), sql_integer(id))));
	return database_run(database,
			    "DELETE FROM credentials WHERE user_id = ? AND id != ?"
			    " AND kind IN ('session', 'reset')",
			    SQL_VALUES(sql_integer(id), sql_integer(change->kept_session_id)));
}

static struct error *store_change(sqlite3 *database, int64_t id, const struct user_change *change)
{
	if (change->sets_role)
		TRY(database_run(database, "UPDATE users SET role = ? WHERE id = ?",
				 SQL_VALUES(sql_text(role_names[change->role]), sql_integer(id))));
	if (change->sets_disabled)
		TRY(database_run(database, "UPDATE users SET is_disabled = ? WHERE id = ?",
				 SQL_VALUES(sql_integer(change->is_disabled), sql_integer(id))));
	if (change->password_hash)
		TRY(store_password(database, id, change));
	VECTOR_EACH(account, &change->accounts)
		TRY(store_account(database, id, account));
	return NULL;
}

/* Staying with an admin also keeps a first-admin link that was used from working again. */
static struct error *check_admin_is_left(sqlite3 *database, const struct user *before)
{
	bool has_admin = false;

	if (before->role != ROLE_ADMIN || before->is_disabled)
		return NULL;
	TRY(users_query_has_admin(database, &has_admin));
	if (!has_admin)
		return error_create(ERROR_CONFLICT, "Make someone else an admin first.",
				    "%s is the only admin", before->name);
	return NULL;
}

struct error *users_update(sqlite3 *database, int64_t id, const struct user_change *change,
			   struct user *out)
{
	AUTO(user) struct user before = {0};

	TRY(users_select(database, id, &before));
	if (change->replaced_hash && !text_equals(change->replaced_hash, before.password_hash))
		return error_create(ERROR_CONFLICT, "Try again with the new one.",
				    "The password has just been changed");
	TRY(store_change(database, id, change));
	TRY(check_admin_is_left(database, &before));
	TRY(users_select(database, id, out));
	if (out->is_disabled)
		TRY(database_run(database, "DELETE FROM credentials WHERE user_id = ?",
				 SQL_VALUES(sql_integer(id))));
	if (out->is_disabled || out->role != ROLE_ADMIN)
		TRY(database_run(database, "DELETE FROM credentials WHERE creator_id = ?",
				 SQL_VALUES(sql_integer(id))));
	return NULL;
}

struct error *catalog_change_user(struct catalog *catalog, int64_t id,
				  const struct user_change *change, struct user *out)
{
	CATALOG_SCOPE(catalog);
	sqlite3 *database = catalog->database;

	TRY(database_execute(database, "BEGIN IMMEDIATE"));
	return database_conclude(database, users_update(database, id, change, out));
}

static struct error *insert_name(struct catalog *catalog, const char *name, int64_t *id)
{
	AUTO_FREE char *folded = catalog_user_key(catalog, name);
	sqlite3 *database = catalog->database;
	int64_t is_taken = 0;

	TRY(database_query_integer(database, "SELECT 1 FROM users WHERE folded_name = ?",
				   SQL_VALUES(sql_text(folded)), &is_taken));
	if (is_taken)
		return error_with_field(error_create(ERROR_CONFLICT, "Choose another name.",
						     "There is already a user \"%s\"", name),
					"name");
	TRY(database_run(
		database,
		"INSERT INTO users (name, folded_name, role, password_hash, created_at)"
		" VALUES (?, ?, 'viewer', '', ?)",
		SQL_VALUES(sql_text(name), sql_text(folded), sql_integer(clock_unix_ms()))));
	*id = sqlite3_last_insert_rowid(database);
	return NULL;
}

struct error *users_insert(struct catalog *catalog, const char *name,
			   const struct user_change *start, struct user *out)
{
	const struct account_change as_the_server = {
		.node_id = LOCAL_NODE_ID, .sets_os_account = true, .uses_server_account = true};
	sqlite3 *database = catalog->database;
	bool has_admin = false;
	int64_t id = 0;

	TRY(users_query_has_admin(database, &has_admin));
	TRY(insert_name(catalog, name, &id));
	if (start->role == ROLE_ADMIN && !has_admin)
		TRY(store_account(database, id, &as_the_server));
	return users_update(database, id, start, out);
}

static struct error *insert_if(struct catalog *catalog, const char *name,
			       const struct user_change *start, enum user_condition condition,
			       struct user *out)
{
	bool has_admin = false;

	TRY(users_query_has_admin(catalog->database, &has_admin));
	if (has_admin && condition == USER_IF_NO_ADMIN)
		return error_create(ERROR_UNAUTHENTICATED, "Log in instead.",
				    "This server already has an admin");
	return users_insert(catalog, name, start, out);
}

struct error *catalog_add_user(struct catalog *catalog, const char *name,
			       const struct user_change *start, enum user_condition condition,
			       struct user *out)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database,
				 insert_if(catalog, name, start, condition, out));
}

static struct error *delete_user(sqlite3 *database, int64_t id)
{
	AUTO(user) struct user user = {0};

	TRY(users_select(database, id, &user));

	/* The foreign keys know all that a user can own. */
	AUTO(error) struct error *error = database_run(database, "DELETE FROM users WHERE id = ?",
						       SQL_VALUES(sql_integer(id)));

	if (error && sqlite3_extended_errcode(database) == SQLITE_CONSTRAINT_FOREIGNKEY)
		return error_create(ERROR_CONFLICT,
				    "Disable the user instead, or delete what they own first.",
				    "%s has tasks, runs or templates on this server", user.name);
	TRY(TAKE(error));
	return check_admin_is_left(database, &user);
}

struct error *catalog_delete_user(struct catalog *catalog, int64_t id)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, delete_user(catalog->database, id));
}
