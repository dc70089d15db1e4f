#include "store/catalog_nodes.h"

#include <inttypes.h>

#include "core/base/clock.h"
#include "store/catalog_private.h"
#include "store/catalog_runs.h"

#define SELECT_NODES                                                                               \
	"SELECT id, name, secret_hash IS NOT NULL, is_revoked, last_seen_at, about,"               \
	" (SELECT count(*) FROM runs WHERE state = 'running' AND node_id = nodes.id),"             \
	" (SELECT count(*) FROM runs WHERE state = 'queued' AND node_id = nodes.id"                \
	"  AND due_at / 1000 <= CAST(strftime('%s') AS INTEGER)),"                                 \
	" iif(token_hash IS NULL OR token_is_used, 0, token_expires_at) FROM nodes "
#define LIST_REMEDY "The Nodes page lists them, and so does `perfboard node list` on the server."

void node_deinit(struct node *node)
{
	free(node->name);
	json_decref(node->about);
	*node = (struct node){0};
}

void node_list_deinit(struct node_list *list)
{
	VECTOR_EACH(node, &list->nodes)
		node_deinit(node);
	vector_deinit(&list->nodes);
}

static struct node read_node(sqlite3_stmt *row)
{
	int64_t id = sqlite3_column_int64(row, 0);
	const char *about = statement_text(row, 5);

	return (struct node){
		.id = id,
		.name = text_copy(statement_text(row, 1)),
		.has_joined = id == LOCAL_NODE_ID || sqlite3_column_int(row, 2),
		.is_revoked = sqlite3_column_int(row, 3) != 0,
		.last_seen_at = sqlite3_column_int64(row, 4),
		.about = about ? json_loads(about, 0, NULL) : NULL,
		.running_count = sqlite3_column_int64(row, 6),
		.queued_count = sqlite3_column_int64(row, 7),
		.token_expires_at = sqlite3_column_int64(row, 8),
	};
}

struct error *catalog_find_node(struct catalog *catalog, const char *typed, struct node *out)
{
	AUTO_FREE char *trimmed = text_trim(typed);
	AUTO_FREE char *folded = catalog_fold_case(catalog, trimmed);
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	/* No name is a number, so at most one row matches. */
	TRY(database_prepare(catalog->database,
			     SELECT_NODES "WHERE folded_name = ?1 OR (id = ?1 AND id || '' = ?1)",
			     SQL_VALUES(sql_text(folded)), &statement));
	if (statement_next(statement, &error))
		*out = read_node(statement);
	else if (!error)
		error = error_create(ERROR_NOT_FOUND, LIST_REMEDY, "There is no node \"%.80s\"",
				     trimmed);
	return error;
}

struct error *catalog_get_node(struct catalog *catalog, int64_t id, struct node *out)
{
	AUTO_FREE char *typed = text_format("%" PRId64, id);

	return catalog_find_node(catalog, typed, out);
}

struct error *catalog_list_nodes(struct catalog *catalog, struct node_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, SELECT_NODES "ORDER BY id", NULL, &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->nodes, read_node(statement));
	return error;
}

static struct error *set_name(struct catalog *catalog, int64_t id, const char *name, bool is_chosen)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, name);
	struct error *error = database_run(
		catalog->database,
		"UPDATE nodes SET name = ?, folded_name = ?, has_name = ? WHERE id = ?",
		SQL_VALUES(sql_text(name), sql_text(folded), sql_integer(is_chosen),
			   sql_integer(id)));

	if (!error || error->kind != ERROR_CONFLICT)
		return error;
	error_destroy(error);
	return error_with_field(error_create(ERROR_CONFLICT, "Choose another name.",
					     "There is a node named %s already", name),
				"name");
}

/* The first of NAME, NAME-2, NAME-3, ... that is free. */
static struct error *set_free_name(struct catalog *catalog, int64_t id, const char *name,
				   bool is_chosen)
{
	for (int number = 1;; number++) {
		AUTO_FREE char *numbered = text_format("%s-%d", name, number);
		struct error *error =
			set_name(catalog, id, number > 1 ? numbered : name, is_chosen);

		if (!error || error->kind != ERROR_CONFLICT)
			return error;
		error_destroy(error);
	}
}

static struct error *insert_node(struct catalog *catalog, const char *name, int64_t *id)
{
	sqlite3 *database = catalog->database;
	int64_t count = 0;

	TRY(database_query_integer(database, "SELECT count(*) FROM nodes", NULL, &count));
	if (count >= NODE_LIMIT)
		return error_create(ERROR_CONFLICT, "Delete those that are no longer used.",
				    "The server has its limit of %d nodes", NODE_LIMIT);
	TRY(database_execute(database, "INSERT INTO nodes (name, folded_name) VALUES ('', '')"));
	*id = sqlite3_last_insert_rowid(database);
	return name ? set_name(catalog, *id, name, true)
		    : set_free_name(catalog, *id, "new-node", false);
}

struct error *catalog_add_node(struct catalog *catalog, const char *name, int64_t *id)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, insert_node(catalog, name, id));
}

struct error *catalog_rename_node(struct catalog *catalog, int64_t id, const char *name)
{
	CATALOG_SCOPE(catalog);

	return set_name(catalog, id, name, true);
}

struct error *catalog_remove_node(struct catalog *catalog, int64_t id)
{
	CATALOG_SCOPE(catalog);
	struct error *error = database_run(catalog->database, "DELETE FROM nodes WHERE id = ?",
					   SQL_VALUES(sql_integer(id)));

	if (!error || error->kind != ERROR_CONFLICT)
		return error;
	error_destroy(error);
	return error_create(ERROR_CONFLICT, "Revoke it instead, or delete its runs first.",
			    "The node has runs, so it cannot be deleted");
}

struct error *catalog_note_node(struct catalog *catalog, int64_t id, int64_t seen_at,
				const json_t *about)
{
	AUTO_FREE char *text = about ? json_dumps(about, JSON_COMPACT) : NULL;
	CATALOG_SCOPE(catalog);

	return database_run(
		catalog->database,
		"UPDATE nodes SET last_seen_at = ?, about = ifnull(?, about) WHERE id = ?",
		SQL_VALUES(sql_integer(seen_at), sql_text(text), sql_integer(id)));
}

struct error *catalog_invite_node(struct catalog *catalog, int64_t id, const char *token_hash,
				  int64_t expires_at)
{
	CATALOG_SCOPE(catalog);

	return database_run(
		catalog->database,
		"UPDATE nodes SET token_hash = ?, token_expires_at = ?, token_is_used = 0"
		" WHERE id = ?",
		SQL_VALUES(sql_text(token_hash), sql_integer(expires_at), sql_integer(id)));
}

static struct error *join_node(struct catalog *catalog, int64_t id, const char *secret_hash,
			       const char *wished_name)
{
	sqlite3 *database = catalog->database;
	int64_t has_name = 0;

	TRY(database_run(database,
			 "UPDATE nodes SET secret_hash = ?1, token_is_used = 1, is_revoked = 0"
			 " WHERE id = ?2 AND token_hash IS NOT NULL"
			 " AND (NOT token_is_used OR secret_hash = ?1)",
			 SQL_VALUES(sql_text(secret_hash), sql_integer(id))));
	if (!sqlite3_changes(database))
		return error_create(ERROR_UNAUTHENTICATED, "Get a new one on the Nodes page.",
				    "This join token has been used");
	TRY(database_query_integer(database, "SELECT has_name FROM nodes WHERE id = ?",
				   SQL_VALUES(sql_integer(id)), &has_name));
	return has_name || !wished_name ? NULL : set_free_name(catalog, id, wished_name, true);
}

struct error *catalog_join_node(struct catalog *catalog, int64_t id, const char *secret_hash,
				const char *wished_name)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database,
				 join_node(catalog, id, secret_hash, wished_name));
}

struct error *node_revoked_error(void)
{
	return error_create(ERROR_FAILED,
			    "What had arrived is kept. Start the task on another node.",
			    "The run's node was revoked");
}

static struct error *revoke_node(sqlite3 *database, int64_t id)
{
	AUTO(error) struct error *reason = node_revoked_error();

	TRY(database_run(database,
			 "UPDATE nodes SET is_revoked = 1, secret_hash = NULL, token_hash = NULL"
			 " WHERE id = ?",
			 SQL_VALUES(sql_integer(id))));
	return runs_fail(database, id, RUN_QUEUED, reason);
}

struct error *catalog_revoke_node(struct catalog *catalog, int64_t id)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, revoke_node(catalog->database, id));
}

struct error *catalog_find_node_by_token(struct catalog *catalog, const char *hash, int64_t *id)
{
	CATALOG_SCOPE(catalog);

	return database_query_integer(
		catalog->database,
		"SELECT id FROM nodes WHERE token_hash = ? AND token_expires_at > ?",
		SQL_VALUES(sql_text(hash), sql_integer(clock_unix_ms())), id);
}

struct error *catalog_find_node_by_secret(struct catalog *catalog, const char *hash, int64_t *id)
{
	CATALOG_SCOPE(catalog);

	return database_query_integer(catalog->database,
				      "SELECT id FROM nodes WHERE secret_hash = ?",
				      SQL_VALUES(sql_text(hash)), id);
}
