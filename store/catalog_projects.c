#include "store/catalog_projects.h"

#include "core/base/text.h"
#include "store/catalog_private.h"

#define SELECT_PROJECTS                                                                            \
	"SELECT projects.id, projects.name, owner_id, users.name, projects.created_at,"            \
	" (SELECT count(*) FROM tasks WHERE project_id = projects.id)"                             \
	" FROM projects LEFT JOIN users ON users.id = owner_id "

void project_deinit(struct project *project)
{
	free(project->name);
	free(project->owner_name);
	*project = (struct project){0};
}

void project_list_deinit(struct project_list *list)
{
	VECTOR_EACH(project, &list->projects)
		project_deinit(project);
	vector_deinit(&list->projects);
}

static struct project read_project(sqlite3_stmt *row)
{
	return (struct project){
		.id = sqlite3_column_int64(row, 0),
		.name = text_copy(statement_text(row, 1)),
		.owner_id = sqlite3_column_int64(row, 2),
		.owner_name = text_copy(statement_text(row, 3)),
		.created_at = sqlite3_column_int64(row, 4),
		.task_count = sqlite3_column_int64(row, 5),
	};
}

struct error *catalog_list_projects(struct catalog *catalog, struct project_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, SELECT_PROJECTS "ORDER BY projects.folded_name",
			     NULL, &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->projects, read_project(statement));
	return error;
}

struct error *catalog_get_project(struct catalog *catalog, int64_t id, struct project *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, SELECT_PROJECTS "WHERE projects.id = ?",
			     SQL_VALUES(sql_integer(id)), &statement));
	if (statement_next(statement, &error))
		*out = read_project(statement);
	else if (!error)
		error = error_create(ERROR_NOT_FOUND, "It may have been deleted.",
				     "There is no project %lld", (long long)id);
	return error;
}

/* Sets *id to zero if there is none. */
static struct error *find_project(struct catalog *catalog, const char *name, int64_t *id)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, name);

	return database_query_integer(catalog->database,
				      "SELECT id FROM projects WHERE folded_name = ?",
				      SQL_VALUES(sql_text(folded)), id);
}

static struct error *check_name_is_free(struct catalog *catalog, const char *name, int64_t own_id)
{
	int64_t id = 0;

	TRY(find_project(catalog, name, &id));
	if (!id || id == own_id)
		return NULL;
	return error_with_field(error_create(ERROR_CONFLICT, "Choose another name.",
					     "There is already a project \"%s\"", name),
				"name");
}

static struct error *check_room(sqlite3 *database)
{
	int64_t count = 0;

	TRY(database_query_integer(database, "SELECT count(*) FROM projects", NULL, &count));
	if (count < PROJECT_LIMIT)
		return NULL;
	return error_create(ERROR_CONFLICT, "Use one that is there, or delete one.",
			    "There are already %d projects, which is the limit", PROJECT_LIMIT);
}

static struct error *insert_project(struct catalog *catalog, const char *name, int64_t user_id,
				    int64_t *id)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, name);

	TRY(check_room(catalog->database));
	TRY(database_run(catalog->database,
			 "INSERT INTO projects (name, folded_name, owner_id, created_at)"
			 " VALUES (?, ?, ?, ?)",
			 SQL_VALUES(sql_text(name), sql_text(folded), sql_integer(user_id),
				    sql_integer(clock_unix_ms()))));
	*id = sqlite3_last_insert_rowid(catalog->database);
	return NULL;
}

struct error *catalog_add_project(struct catalog *catalog, const char *name, int64_t user_id,
				  int64_t *id)
{
	CATALOG_SCOPE(catalog);

	TRY(check_name_is_free(catalog, name, 0));
	return insert_project(catalog, name, user_id, id);
}

struct error *catalog_rename_project(struct catalog *catalog, int64_t id, const char *name)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, name);
	CATALOG_SCOPE(catalog);

	TRY(check_name_is_free(catalog, name, id));
	return database_run(catalog->database,
			    "UPDATE projects SET name = ?, folded_name = ? WHERE id = ?",
			    SQL_VALUES(sql_text(name), sql_text(folded), sql_integer(id)));
}

struct error *catalog_remove_project(struct catalog *catalog, int64_t id)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database, "DELETE FROM projects WHERE id = ?",
			    SQL_VALUES(sql_integer(id)));
}

struct error *catalog_check_project_room(struct catalog *catalog, const char *name)
{
	int64_t id = 0;

	if (!name)
		return NULL;

	CATALOG_SCOPE(catalog);

	TRY(find_project(catalog, name, &id));
	return id ? NULL : check_room(catalog->database);
}

struct error *projects_ensure(struct catalog *catalog, const char *name, int64_t user_id,
			      int64_t *id)
{
	*id = 0;
	if (!name)
		return NULL;
	TRY(find_project(catalog, name, id));
	return *id ? NULL : insert_project(catalog, name, user_id, id);
}

static struct error *move_task(struct catalog *catalog, int64_t task_id, const char *name,
			       int64_t user_id)
{
	int64_t id = 0;

	TRY(projects_ensure(catalog, name, user_id, &id));
	return database_run(catalog->database,
			    "UPDATE tasks SET project_id = nullif(?, 0) WHERE id = ?",
			    SQL_VALUES(sql_integer(id), sql_integer(task_id)));
}

struct error *catalog_set_task_project(struct catalog *catalog, int64_t task_id, const char *name,
				       int64_t user_id)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, move_task(catalog, task_id, name, user_id));
}
