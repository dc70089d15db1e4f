#include "store/catalog_tasks.h"

#include <string.h>

#include "core/base/clock.h"
#include "store/catalog_private.h"
#include "store/catalog_projects.h"

#define TASK_COLUMNS                                                                               \
	"SELECT tasks.id, owner_id, users.name, tasks.created_at, tasks.name, spec,"               \
	" (SELECT name FROM projects WHERE id = project_id),"                                      \
	" tasks.id IN (SELECT task_id FROM schedules),"                                            \
	" is_upload, folded_series IS NOT NULL,"                                                   \
	" (SELECT count(*) FROM runs WHERE task_id = tasks.id AND is_pinned)"
#define FROM_TASKS " FROM tasks JOIN users ON users.id = owner_id"

/* instr() has no wildcards, so whatever is searched for is plain text. */
#define WHERE_FILTER                                                                               \
	" WHERE (?1 IS NULL OR NOT EXISTS"                                                         \
	"  (SELECT 1 FROM json_each(?1) WHERE instr(tasks.search_text, value) = 0 AND NOT EXISTS"  \
	"   (SELECT 1 FROM runs WHERE task_id = tasks.id AND instr(runs.search_text, value))))"    \
	" AND (?2 IS NULL OR ?2 ="                                                                 \
	"  (SELECT state FROM runs WHERE task_id = tasks.id"                                       \
	"   ORDER BY state = 'running' DESC, state = 'queued' DESC, round DESC,"                   \
	"    state = 'failed' DESC, state = 'stopped' DESC LIMIT 1))"                              \
	" AND (?3 IS NULL OR folded_name = ?3)"                                                    \
	" AND (NOT ?4 OR tasks.id IN (SELECT task_id FROM task_nodes WHERE node_id = ?4))"         \
	" AND (?5 IS NULL OR (?5 = '" NO_PROJECT "' AND project_id IS NULL)"                       \
	"  OR project_id = (SELECT id FROM projects WHERE projects.folded_name = ?5))"

void task_deinit(struct task *task)
{
	free(task->owner_name);
	free(task->name);
	free(task->project_name);
	task_spec_deinit(&task->spec);
	vector_deinit(&task->nodes);
	text_list_deinit(&task->node_names);
	VECTOR_EACH(run, &task->runs)
		run_deinit(run);
	vector_deinit(&task->runs);
	*task = (struct task){0};
}

enum run_state task_state(const struct task *task)
{
	enum run_state state = VECTOR_LAST(&task->runs).status.state;

	VECTOR_EACH(run, &task->runs) {
		if (!run_has_ended(run) && state != RUN_RUNNING)
			state = run->status.state;
	}
	if (state == RUN_RUNNING || state == RUN_QUEUED)
		return state;
	VECTOR_EACH(run, &task->runs) {
		if (run->round == VECTOR_LAST(&task->runs).round && state != RUN_FAILED &&
		    run->status.state != RUN_DONE)
			state = run->status.state;
	}
	return state;
}

void task_page_deinit(struct task_page *page)
{
	VECTOR_EACH(task, &page->tasks)
		task_deinit(task);
	vector_deinit(&page->tasks);
}

struct error *tasks_insert(struct catalog *catalog, const struct task_spec *spec,
			   const struct user *owner, const struct placement *placement, int64_t *id)
{
	AUTO_JSON json_t *json = task_spec_to_json(spec, SPEC_WHOLE);
	AUTO_FREE char *spec_text = json_dumps(json, JSON_COMPACT);
	AUTO_FREE char *name = task_spec_title(spec);
	AUTO_FREE char *target = task_spec_describe_target(spec);
	AUTO_FREE char *searchable = text_format("%s\n%s\n%s", name, target, owner->name);
	AUTO_FREE char *folded = catalog_fold_case(catalog, searchable);

	TRY(database_run(catalog->database,
			 "INSERT INTO tasks (owner_id, created_at, name, search_text, spec)"
			 " VALUES (?, ?, ?, ?, ?)",
			 SQL_VALUES(sql_integer(owner->id), sql_integer(clock_unix_ms()),
				    sql_text(name), sql_text(folded), sql_text(spec_text))));
	*id = sqlite3_last_insert_rowid(catalog->database);
	VECTOR_EACH(node_id, &placement->nodes) {
		TRY(database_run(catalog->database, "INSERT INTO task_nodes SELECT ?1, ?2 WHERE ?2",
				 SQL_VALUES(sql_integer(*id), sql_integer(*node_id))));
	}
	return runs_insert(catalog->database, *id, placement, owner->id);
}

struct error *catalog_add_task(struct catalog *catalog, const struct task_spec *spec,
			       const struct user *owner, const struct placement *placement,
			       int64_t *id)
{
	LOCK_SCOPE(&catalog->lock);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database,
				 tasks_insert(catalog, spec, owner, placement, id));
}

static struct error *select_nodes(sqlite3 *database, struct task *task)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database,
			     "SELECT id, name FROM task_nodes JOIN nodes ON id = node_id WHERE "
			     "task_id = ? ORDER BY node_id",
			     SQL_VALUES(sql_integer(task->id)), &statement));
	while (statement_next(statement, &error)) {
		VECTOR_PUSH(&task->nodes, sqlite3_column_int64(statement, 0));
		text_list_add(&task->node_names, statement_text(statement, 1));
	}
	return error;
}

static struct error *read_task_head(sqlite3_stmt *row, struct task *task)
{
	AUTO_JSON json_t *spec = json_loads(statement_text(row, 5), 0, NULL);

	task->id = sqlite3_column_int64(row, 0);
	task->owner_id = sqlite3_column_int64(row, 1);
	task->owner_name = text_copy(statement_text(row, 2));
	task->created_at = sqlite3_column_int64(row, 3);
	task->name = text_copy(statement_text(row, 4));
	task->project_name = text_copy(statement_text(row, 6));
	task->has_schedule = sqlite3_column_int(row, 7) != 0;
	task->is_upload = sqlite3_column_int(row, 8) != 0;
	task->is_series = sqlite3_column_int(row, 9) != 0;
	task->pinned_count = sqlite3_column_int64(row, 10);
	/* One spec that can no longer be read must not hide the list, or block its own deletion. */
	error_destroy(task_spec_from_json(spec, &task->spec));
	return NULL;
}

static struct error *read_task(sqlite3_stmt *row, struct task *task)
{
	TRY(read_task_head(row, task));
	TRY(select_nodes(sqlite3_db_handle(row), task));
	TRY(runs_select_of_task(sqlite3_db_handle(row), task));
	if (!task->runs.count)
		return error_create(ERROR_CORRUPT, "Restore the catalog from a copy.",
				    "Task %lld has no runs", (long long)task->id);
	return NULL;
}

static struct error *select_task(struct catalog *catalog, int64_t id,
				 struct error *(*read)(sqlite3_stmt *row, struct task *task),
				 struct task *out)
{
	LOCK_SCOPE(&catalog->lock);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, TASK_COLUMNS FROM_TASKS " WHERE tasks.id = ?",
			     SQL_VALUES(sql_integer(id)), &statement));
	if (statement_next(statement, &error))
		return read(statement, out);
	TRY(error);
	return error_create(ERROR_NOT_FOUND, "It may have been deleted.", "There is no task %lld",
			    (long long)id);
}

struct error *catalog_get_task(struct catalog *catalog, int64_t id, struct task *out)
{
	return select_task(catalog, id, read_task, out);
}

struct error *catalog_get_task_without_runs(struct catalog *catalog, int64_t id, struct task *out)
{
	return select_task(catalog, id, read_task_head, out);
}

struct error *task_check_not_upload(const struct task *task, const char *refused)
{
	if (!task->is_upload)
		return NULL;
	return error_create(ERROR_CONFLICT, "Record it anew and upload that, or create a task.",
			    "The task holds uploaded runs, so it cannot be %s", refused);
}

struct error *catalog_remove_task(struct catalog *catalog, int64_t id, struct id_list *run_ids)
{
	AUTO(task) struct task task = {.id = id};
	LOCK_SCOPE(&catalog->lock);

	TRY(runs_select_of_task(catalog->database, &task));
	VECTOR_EACH(run, &task.runs) {
		if (run->status.state == RUN_RUNNING)
			return error_create(ERROR_CONFLICT, "Stop it first.",
					    "The task is running, so it cannot be deleted");
		VECTOR_PUSH(run_ids, run->id);
	}
	return database_run(catalog->database, "DELETE FROM tasks WHERE id = ?",
			    SQL_VALUES(sql_integer(id)));
}

/* The words of a search, as a JSON array. */
static char *search_words(const struct catalog *catalog, const char *search)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, search);
	AUTO_JSON json_t *words = json_array();
	char *rest = folded;

	for (const char *word; (word = strsep(&rest, " \t\r\n"));) {
		if (word[0])
			json_array_append_new(words, json_text(word));
	}
	return json_dumps(words, JSON_COMPACT);
}

struct error *catalog_list_tasks(struct catalog *catalog, const struct task_filter *filter,
				 struct task_page *out)
{
	AUTO_FREE char *words = filter->search ? search_words(catalog, filter->search) : NULL;
	AUTO_FREE char *owner = filter->owner ? catalog_fold_case(catalog, filter->owner) : NULL;
	AUTO_FREE char *project =
		filter->project ? catalog_fold_case(catalog, filter->project) : NULL;
	LOCK_SCOPE(&catalog->lock);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_query_integer(catalog->database, "SELECT count(*)" FROM_TASKS WHERE_FILTER,
				   SQL_VALUES(sql_text(words), sql_text(filter->state),
					      sql_text(owner), sql_integer(filter->node_id),
					      sql_text(project)),
				   &out->total));
	TRY(database_prepare(catalog->database,
			     TASK_COLUMNS FROM_TASKS WHERE_FILTER
			     " ORDER BY tasks.id DESC LIMIT ?6 OFFSET ?7",
			     SQL_VALUES(sql_text(words), sql_text(filter->state), sql_text(owner),
					sql_integer(filter->node_id), sql_text(project),
					sql_integer(filter->limit), sql_integer(filter->offset)),
			     &statement));
	while (statement_next(statement, &error)) {
		VECTOR_PUSH(&out->tasks, (struct task){0});
		TRY(read_task(statement, &VECTOR_LAST(&out->tasks)));
	}
	return error;
}
