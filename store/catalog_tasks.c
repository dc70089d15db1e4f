#include "store/catalog_tasks.h"

#include "core/base/clock.h"
#include "store/catalog_private.h"

void task_deinit(struct task *task)
{
	free(task->owner_name);
	free(task->name);
	free(task->project_name);
	free(task->stored_spec);
	task_spec_deinit(&task->spec);
	vector_deinit(&task->nodes);
	text_list_deinit(&task->node_names);
	VECTOR_EACH(run, &task->runs)
		run_deinit(run);
	vector_deinit(&task->runs);
	vector_deinit(&task->outline.run_ids);
	text_list_deinit(&task->outline.tags);
	*task = (struct task){0};
}

enum run_state task_state(const struct task *task)
{
	static const enum run_state by_rank[] = {RUN_RUNNING, RUN_QUEUED, RUN_FAILED, RUN_STOPPED};
	int64_t latest_round = VECTOR_LAST(&task->runs).round;

	for (size_t i = 0; i < ARRAY_LENGTH(by_rank); i++) {
		VECTOR_EACH(run, &task->runs) {
			if (run->status.state == by_rank[i] &&
			    (run->round == latest_round || !run_has_ended(run)))
				return by_rank[i];
		}
	}
	return RUN_DONE;
}

void task_page_deinit(struct task_page *page)
{
	VECTOR_EACH(task, &page->tasks)
		task_deinit(task);
	vector_deinit(&page->tasks);
}

/* Without the options that are not set, since a list parses one for each task. */
static char *spec_to_text(const struct task_spec *spec)
{
	AUTO_JSON json_t *json = task_spec_to_json(spec, SPEC_WHOLE);
	const char *field;
	json_t *value;
	void *next;

	json_object_foreach_safe(json, next, field, value) {
		if (json_is_null(value))
			json_object_del(json, field);
	}
	return json_dumps(json, JSON_COMPACT);
}

struct error *tasks_insert(struct catalog *catalog, const struct task_spec *spec,
			   const struct user *owner, const struct placement *placement, int64_t *id)
{
	AUTO_FREE char *spec_text = spec_to_text(spec);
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
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database,
				 tasks_insert(catalog, spec, owner, placement, id));
}

typedef struct error *task_reading(struct task_reader *reader, int64_t id, struct task *out);

static struct error *read_locked(struct catalog *catalog, task_reading *read, int64_t id,
				 struct task *out)
{
	CATALOG_SCOPE(catalog);

	return read(&catalog->task_reader, id, out);
}

struct error *catalog_get_task(struct catalog *catalog, int64_t id, struct task *out)
{
	TRY(read_locked(catalog, task_reader_read, id, out));
	task_parse_spec(out);
	return NULL;
}

struct error *catalog_get_task_without_runs(struct catalog *catalog, int64_t id, struct task *out)
{
	TRY(read_locked(catalog, task_reader_read_head, id, out));
	task_parse_spec(out);
	return NULL;
}

struct error *catalog_outline_task(struct catalog *catalog, struct task *task)
{
	CATALOG_SCOPE(catalog);

	return task_reader_add_outline(&catalog->task_reader, -1, task);
}

struct error *catalog_get_history(struct catalog *catalog, int64_t task_id, int64_t limit,
				  int64_t run_id, struct run_list *out)
{
	CATALOG_SCOPE(catalog);

	return runs_select(
		catalog->database,
		"WHERE id IN (SELECT id FROM (SELECT id FROM runs WHERE task_id = ?1 ORDER BY id "
		"DESC LIMIT ?2)"
		" UNION ALL SELECT id FROM runs WHERE task_id = ?1"
		" AND round = (SELECT round FROM runs WHERE id = ?3)) ORDER BY id",
		SQL_VALUES(sql_integer(task_id), sql_integer(limit), sql_integer(run_id)), out);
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
	AUTO(run_list) struct run_list list = {0};
	CATALOG_SCOPE(catalog);

	TRY(runs_select(catalog->database, "WHERE task_id = ?", SQL_VALUES(sql_integer(id)),
			&list));
	VECTOR_EACH(run, &list.runs) {
		if (run->status.state == RUN_RUNNING)
			return error_create(ERROR_CONFLICT, "Stop it first.",
					    "The task is running, so it cannot be deleted");
		VECTOR_PUSH(run_ids, run->id);
	}
	return database_run(catalog->database, "DELETE FROM tasks WHERE id = ?",
			    SQL_VALUES(sql_integer(id)));
}
