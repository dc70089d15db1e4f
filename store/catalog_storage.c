/* Sizes and pins of runs, and removing one. catalog_retention.c has the rules. */
#include "store/catalog_storage.h"

#include "store/catalog_private.h"

struct error *catalog_pin_run(struct catalog *catalog, int64_t run_id, bool is_pinned)
{
	CATALOG_SCOPE(catalog);

	TRY(database_run(catalog->database, "UPDATE runs SET is_pinned = ? WHERE id = ?",
			 SQL_VALUES(sql_integer(is_pinned), sql_integer(run_id))));
	if (!sqlite3_changes(catalog->database))
		return error_create(ERROR_NOT_FOUND, NULL, "The run was deleted");
	return NULL;
}

struct error *catalog_list_unmeasured_runs(struct catalog *catalog, struct run_size_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     "SELECT id, " RUN_HAS_ENDED
			     " FROM runs WHERE size_bytes IS NULL AND has_data",
			     NULL, &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->runs, (struct run_size){sqlite3_column_int64(statement, 0),
							  sqlite3_column_int(statement, 1) != 0});
	return error;
}

static struct error *update_sizes(sqlite3 *database, const struct run_size_list *list)
{
	VECTOR_EACH(run, &list->runs) {
		if (run->is_final)
			TRY(database_run(
				database, "UPDATE runs SET size_bytes = ? WHERE id = ?",
				SQL_VALUES(sql_integer(run->bytes), sql_integer(run->run_id))));
	}
	return NULL;
}

struct error *catalog_set_run_sizes(struct catalog *catalog, const struct run_size_list *list)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, update_sizes(catalog->database, list));
}

void disk_use_list_deinit(struct disk_use_list *list)
{
	VECTOR_EACH(use, &list->projects)
		free(use->project_name);
	vector_deinit(&list->projects);
}

struct error *catalog_get_disk_use(struct catalog *catalog, struct disk_use_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *row = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     "SELECT (SELECT name FROM projects WHERE id = project_id), count(*),"
			     " sum(size_bytes), sum(is_pinned), sum(is_pinned * size_bytes)"
			     " FROM tasks JOIN runs ON task_id = tasks.id"
			     " GROUP BY project_id ORDER BY 3 DESC, 1",
			     NULL, &row));
	while (statement_next(row, &error))
		VECTOR_PUSH(&out->projects,
			    (struct disk_use){.project_name = text_copy(statement_text(row, 0)),
					      .run_count = sqlite3_column_int64(row, 1),
					      .bytes = sqlite3_column_int64(row, 2),
					      .pinned_count = sqlite3_column_int64(row, 3),
					      .pinned_bytes = sqlite3_column_int64(row, 4)});
	return error;
}

struct error *catalog_keep_removed_run_ids(struct catalog *catalog, struct id_list *ids)
{
	AUTO_FREE char *text = id_list_to_json_text(ids);
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	ids->count = 0;
	TRY(database_prepare(catalog->database,
			     "SELECT value FROM json_each(?)"
			     " WHERE value <= (SELECT seq FROM sqlite_sequence WHERE name = 'runs')"
			     " AND value NOT IN (SELECT id FROM runs)",
			     SQL_VALUES(sql_text(text)), &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(ids, sqlite3_column_int64(statement, 0));
	return error;
}

struct error *runs_delete(sqlite3 *database, int64_t run_id, int64_t task_id, bool *took_task)
{
	TRY(database_run(database, "DELETE FROM runs WHERE id = ?",
			 SQL_VALUES(sql_integer(run_id))));
	TRY(database_run(database,
			 "DELETE FROM tasks WHERE id = ?1"
			 " AND NOT EXISTS (SELECT 1 FROM runs WHERE task_id = ?1)",
			 SQL_VALUES(sql_integer(task_id))));
	*took_task = sqlite3_changes(database) > 0;
	return NULL;
}

static struct error *remove_run(sqlite3 *database, int64_t run_id, bool *took_task)
{
	AUTO(statement) sqlite3_stmt *row = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database,
			     "SELECT task_id, " RUN_HAS_ENDED ", " TASK_HAS_TURNS_TO_COME
			     " FROM runs WHERE id = ?",
			     SQL_VALUES(sql_integer(run_id)), &row));
	if (!statement_next(row, &error))
		return error ? error : error_create(ERROR_NOT_FOUND, NULL, "The run was deleted");
	if (!sqlite3_column_int(row, 1))
		return error_create(ERROR_CONFLICT, "Stop it first.",
				    "The run has not ended, so it cannot be deleted");

	bool is_scheduled = sqlite3_column_int(row, 2);

	TRY(runs_delete(database, run_id, sqlite3_column_int64(row, 0), took_task));
	if (*took_task && is_scheduled)
		return error_create(ERROR_CONFLICT,
				    "Delete the task, or remove its schedule first.",
				    "This is the only run of a task with a schedule, which would "
				    "go with it");
	return NULL;
}

struct error *catalog_remove_run(struct catalog *catalog, int64_t run_id, bool *took_task)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database,
				 remove_run(catalog->database, run_id, took_task));
}
