#include "store/catalog_uploads.h"

#include <errno.h>
#include <stdio.h>

#include "core/base/file.h"
#include "core/base/path.h"
#include "store/catalog_private.h"
#include "store/clause.h"
#include "store/data_folder.h"

enum {
	LISTED_SERIES_LIMIT = 200
};

static struct error *find_series(struct catalog *catalog, const char *series,
				 const struct user *user, int64_t *task_id)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, series);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     "SELECT tasks.id, owner_id, users.name FROM tasks"
			     " JOIN users ON users.id = owner_id WHERE folded_series = ?",
			     SQL_VALUES(sql_text(folded)), &statement));
	if (!statement_next(statement, &error))
		return error;
	*task_id = sqlite3_column_int64(statement, 0);
	if (user->role == ROLE_ADMIN || user->id == sqlite3_column_int64(statement, 1))
		return NULL;
	return error_with_field(
		error_create(
			ERROR_FORBIDDEN,
			"Choose another name or none. Runs can be compared across series.",
			"The series \"%s\" belongs to %s, and only they and admins can add to it",
			series, statement_text(statement, 2)),
		"series");
}

struct error *catalog_check_series(struct catalog *catalog, const char *series,
				   const struct user *user)
{
	CATALOG_SCOPE(catalog);
	int64_t task_id = 0;

	return find_series(catalog, series, user, &task_id);
}

struct error *catalog_list_series(struct catalog *catalog, const struct user *user,
				  struct text_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(
		catalog->database,
		"SELECT name FROM tasks WHERE folded_series > '' AND (? OR owner_id = ?)"
		" ORDER BY +id DESC LIMIT ?",
		SQL_VALUES(sql_integer(user->role == ROLE_ADMIN), sql_integer(user->id),
			   sql_integer(LISTED_SERIES_LIMIT)),
		&statement));
	while (statement_next(statement, &error))
		text_list_add(out, statement_text(statement, 0));
	return error;
}

static struct error *join_series(struct catalog *catalog, const struct upload_entry *entry,
				 const struct placement *nowhere, int64_t task_id)
{
	AUTO_JSON json_t *spec = task_spec_to_json(entry->spec, SPEC_WHOLE);
	AUTO_FREE char *spec_text = json_dumps(spec, JSON_COMPACT);

	TRY(database_run(catalog->database, "UPDATE tasks SET spec = ? WHERE id = ?",
			 SQL_VALUES(sql_text(spec_text), sql_integer(task_id))));
	return runs_insert(catalog->database, task_id, nowhere, entry->user->id);
}

static struct error *start_task(struct catalog *catalog, const struct upload_entry *entry,
				const struct placement *nowhere, int64_t *task_id)
{
	AUTO_FREE char *folded = entry->series ? catalog_fold_case(catalog, entry->series) : NULL;

	TRY(tasks_insert(catalog, entry->spec, entry->user, nowhere, task_id));
	return database_run(catalog->database,
			    "UPDATE tasks SET is_upload = 1, folded_series = ? WHERE id = ?",
			    SQL_VALUES(sql_text(folded), sql_integer(*task_id)));
}

static struct error *insert_run(struct catalog *catalog, const struct upload_entry *entry,
				struct run *run)
{
	const struct placement nowhere = {.nodes = {&(int64_t){0}, 1}};

	if (entry->series)
		TRY(find_series(catalog, entry->series, entry->user, &run->task_id));
	TRY(run->task_id ? join_series(catalog, entry, &nowhere, run->task_id)
			 : start_task(catalog, entry, &nowhere, &run->task_id));
	return database_query_integer(catalog->database,
				      "SELECT max(id) FROM runs WHERE task_id = ?",
				      SQL_VALUES(sql_integer(run->task_id)), &run->id);
}

static struct error *fill_run(struct catalog *catalog, const struct upload_entry *entry,
			      const struct run *run)
{
	const struct run_upload *upload = &run->upload;
	AUTO_FREE char *figures = json_dumps(entry->figures, JSON_COMPACT);

	TRY(runs_update(catalog->database, run, NULL));
	TRY(database_run(catalog->database,
			 "UPDATE runs SET upload_name = ?, upload_host = ?, upload_repeat = ?,"
			 " upload_duration_s = ?, upload_work_count = ?, upload_work_unit = ?"
			 " WHERE id = ?",
			 SQL_VALUES(sql_text(upload->file_name), sql_text(upload->host),
				    sql_real(upload->repeat), sql_real(upload->duration_s),
				    sql_real(upload->work_count), sql_text(upload->work_unit),
				    sql_integer(run->id))));
	TRY(runs_update_remarks(catalog, run, REMARK_LABELS | REMARK_WORK_COUNT));
	return database_run(catalog->database, "INSERT INTO run_figures VALUES (?, ?)",
			    SQL_VALUES(sql_integer(run->id), sql_text(figures)));
}

static struct error *insert_upload(struct catalog *catalog, const struct upload_entry *entry,
				   struct run *run)
{
	TRY(insert_run(catalog, entry, run));
	TRY(fill_run(catalog, entry, run));

	AUTO_FREE char *path = data_folder_run_path(entry->data_folder, run->id);

	/* Before the commit, so that no listed run ever lacks its file. */
	if (rename(entry->draft_path, path) != 0)
		return error_from_errno(errno, "Check the server's disk.",
					"Cannot store the upload");

	AUTO_FREE char *runs_folder = path_directory(path);

	file_sync_directory(runs_folder);
	return NULL;
}

struct error *catalog_add_upload(struct catalog *catalog, const struct upload_entry *entry,
				 struct run *run)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));

	struct error *error =
		database_conclude(catalog->database, insert_upload(catalog, entry, run));

	if (error && run->id)
		error_destroy(data_folder_remove_run(entry->data_folder, run->id));
	return error;
}

struct error *catalog_find_runs(struct catalog *catalog, const struct run_filter *filter,
				struct run_list *out, int64_t *total)
{
	AUTO_FREE char *series = filter->series ? catalog_fold_case(catalog, filter->series) : NULL;
	AUTO(clause) struct clause where = {0};

	if (series)
		clause_add(&where, "task_id = (SELECT id FROM tasks WHERE folded_series = ?)",
			   sql_text(series));
	if (filter->task_id)
		clause_add(&where, "task_id = ?", sql_integer(filter->task_id));
	/* The plus keeps SQLite from an index that would narrow little, and need sorting. */
	if (filter->node_id)
		clause_add(&where, "+node_id = ?", sql_integer(filter->node_id));
	if (filter->state)
		clause_add(&where, "+state = ?", sql_text(filter->state));
	VECTOR_EACH(label, &filter->labels)
		clause_add(&where, "instr(labels, char(10) || ? || char(10))", sql_text(*label));

	AUTO_FREE char *counting =
		text_format("SELECT count(*) FROM runs%s", buffer_text(&where.sql));
	CATALOG_SCOPE(catalog);

	TRY(database_query_integer(catalog->database, counting, clause_values(&where), total));
	clause_append(&where, " ORDER BY id DESC LIMIT ?", sql_integer(filter->limit));
	clause_append(&where, " OFFSET ?", sql_integer(filter->offset));
	return runs_select(catalog->database, buffer_text(&where.sql), clause_values(&where), out);
}

struct error *catalog_list_labels(struct catalog *catalog, int64_t task_id, struct text_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(
		catalog->database,
		"SELECT labels FROM runs WHERE task_id = ? AND labels <> '' ORDER BY id DESC",
		SQL_VALUES(sql_integer(task_id)), &statement));
	while (statement_next(statement, &error))
		runs_read_labels(statement_text(statement, 0), out);
	return error;
}
