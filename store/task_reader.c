#include "store/task_reader.h"

#include "store/catalog_private.h"

static void for_each_statement(struct task_reader *reader, int (*act)(sqlite3_stmt *statement))
{
	sqlite3_stmt *statements[] = {reader->head,	 reader->nodes, reader->runs,
				      reader->round,	 reader->run,	reader->run_ids,
				      reader->run_count, reader->tags};

	for (size_t i = 0; i < ARRAY_LENGTH(statements); i++)
		act(statements[i]);
}

void task_reader_deinit(struct task_reader *reader)
{
	for_each_statement(reader, sqlite3_finalize);
}

void task_reader_rest(struct task_reader *reader)
{
	for_each_statement(reader, sqlite3_reset);
}

static void read_head(sqlite3_stmt *row, struct task *task)
{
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
	task->stored_spec = text_copy(statement_text(row, 5));
}

void task_parse_spec(struct task *task)
{
	AUTO_FREE char *text = TAKE(task->stored_spec);
	AUTO_JSON json_t *spec = json_loads(text, 0, NULL);

	/* One spec that can no longer be read must not hide the list, or block its own deletion. */
	error_destroy(task_spec_from_json(spec, &task->spec));
}

struct error *task_reader_read_head(struct task_reader *reader, int64_t id, struct task *out)
{
	struct error *error = NULL;

	TRY(database_reuse(
		reader->database,
		"SELECT tasks.id, owner_id, users.name, tasks.created_at, tasks.name, spec,"
		" (SELECT name FROM projects WHERE id = project_id),"
		" tasks.id IN (SELECT task_id FROM schedules),"
		" is_upload, folded_series IS NOT NULL,"
		" (SELECT count(*) FROM runs WHERE task_id = tasks.id AND is_pinned)"
		" FROM tasks JOIN users ON users.id = owner_id WHERE tasks.id = ?",
		SQL_VALUES(sql_integer(id)), &reader->head));
	if (statement_next(reader->head, &error))
		read_head(reader->head, out);
	else if (!error)
		error = error_create(ERROR_NOT_FOUND, "It may have been deleted.",
				     "There is no task %lld", (long long)id);
	return error;
}

static struct error *add_nodes(struct task_reader *reader, struct task *task)
{
	struct error *error = NULL;

	TRY(database_reuse(reader->database,
			   "SELECT id, name FROM task_nodes JOIN nodes ON id = node_id"
			   " WHERE task_id = ? ORDER BY node_id",
			   SQL_VALUES(sql_integer(task->id)), &reader->nodes));
	while (statement_next(reader->nodes, &error)) {
		VECTOR_PUSH(&task->nodes, sqlite3_column_int64(reader->nodes, 0));
		text_list_add(&task->node_names, statement_text(reader->nodes, 1));
	}
	return error;
}

#define IN_RECENT_ROUNDS                                                                           \
	"WHERE task_id = ?1 AND round IN (SELECT max(round) FROM runs WHERE task_id = ?1"          \
	" UNION ALL SELECT last_round FROM schedules WHERE task_id = ?1"                           \
	" UNION ALL SELECT round FROM runs WHERE task_id = ?1 AND " RUN_IS_UNFINISHED ")"          \
	" ORDER BY round, id"

static struct error *no_runs_error(const struct task *task)
{
	return error_create(ERROR_CORRUPT, "Restore the catalog from a copy.",
			    "Task %lld has no runs", (long long)task->id);
}

static struct error *add_recent_runs(struct task_reader *reader, struct task *task)
{
	struct error *error = NULL;

	TRY(database_reuse(reader->database, SELECT_RUNS IN_RECENT_ROUNDS,
			   SQL_VALUES(sql_integer(task->id)), &reader->runs));
	while (statement_next(reader->runs, &error))
		VECTOR_PUSH(&task->runs, runs_read_row(reader->runs));
	return error || task->runs.count ? error : no_runs_error(task);
}

struct error *task_reader_read(struct task_reader *reader, int64_t id, struct task *out)
{
	TRY(task_reader_read_head(reader, id, out));
	TRY(add_nodes(reader, out));
	return add_recent_runs(reader, out);
}

/* A task's nodes are in the order of their ids, and mostly so are the runs of a round. */
static const char *find_node_name(const struct task *task, int64_t node_id)
{
	size_t count = task->nodes.count;

	for (size_t step = 0; step < count; step++) {
		size_t at = (task->runs.count + step) % count;

		if (task->nodes.items[at] == node_id)
			return task->node_names.items[at];
	}
	return NULL;
}

static struct run read_outline(sqlite3_stmt *row, const struct task *task)
{
	int state = text_index(statement_text(row, 6), run_state_names, RUN_STATE_COUNT);
	int ending = text_index(statement_text(row, 8), ending_names, ENDING_COUNT);
	int64_t node_id = sqlite3_column_int64(row, 3);

	return (struct run){
		.id = sqlite3_column_int64(row, 0),
		.task_id = task->id,
		.number = sqlite3_column_int64(row, 1),
		.round = sqlite3_column_int64(row, 2),
		.node_id = node_id,
		.node_name = text_copy(find_node_name(task, node_id)),
		.created_at = sqlite3_column_int64(row, 4),
		.due_at = sqlite3_column_int64(row, 5),
		.status.state = state < 0 ? RUN_FAILED : (enum run_state)state,
		.status.has_data = sqlite3_column_int(row, 7) != 0,
		.status.ending = ending < 0 ? ENDING_NONE : (enum ending)ending,
		.status.exit_status = sqlite3_column_int64(row, 9),
	};
}

static struct error *add_recent_outlines(struct task_reader *reader, struct task *task)
{
	struct error *error = NULL;

	TRY(database_reuse(reader->database,
			   "SELECT id, number, round, node_id, created_at, due_at, state, has_data,"
			   " ending, exit_status FROM runs " IN_RECENT_ROUNDS,
			   SQL_VALUES(sql_integer(task->id)), &reader->round));
	while (statement_next(reader->round, &error))
		VECTOR_PUSH(&task->runs, read_outline(reader->round, task));
	return error || task->runs.count ? error : no_runs_error(task);
}

static struct error *complete_run(struct task_reader *reader, struct run *run)
{
	struct error *error = NULL;

	TRY(database_reuse(reader->database, SELECT_RUNS "WHERE id = ?",
			   SQL_VALUES(sql_integer(run->id)), &reader->run));
	if (statement_next(reader->run, &error)) {
		run_deinit(run);
		*run = runs_read_row(reader->run);
	}
	return error;
}

struct error *task_reader_read_listed(struct task_reader *reader, int64_t id, struct task *out)
{
	TRY(task_reader_read_head(reader, id, out));
	TRY(add_nodes(reader, out));
	if (out->nodes.count < 2)
		return add_recent_runs(reader, out);
	TRY(add_recent_outlines(reader, out));
	return complete_run(reader, &VECTOR_LAST(&out->runs));
}

static struct error *add_run_ids(struct task_reader *reader, int64_t limit, struct task *task)
{
	struct task_outline *outline = &task->outline;
	struct error *error = NULL;

	TRY(database_reuse(
		reader->database, "SELECT id FROM runs WHERE task_id = ? ORDER BY id DESC LIMIT ?",
		SQL_VALUES(sql_integer(task->id), sql_integer(limit)), &reader->run_ids));
	while (statement_next(reader->run_ids, &error))
		VECTOR_PUSH(&outline->run_ids, sqlite3_column_int64(reader->run_ids, 0));
	outline->run_count = (int64_t)outline->run_ids.count;
	if (error || outline->run_count != limit)
		return error;
	TRY(database_reuse(reader->database, "SELECT count(*) FROM runs WHERE task_id = ?",
			   SQL_VALUES(sql_integer(task->id)), &reader->run_count));
	if (statement_next(reader->run_count, &error))
		outline->run_count = sqlite3_column_int64(reader->run_count, 0);
	return error;
}

static struct error *add_tags(struct task_reader *reader, struct task *task)
{
	struct text_list *tags = &task->outline.tags;
	struct error *error = NULL;

	TRY(database_reuse(reader->database,
			   "SELECT value FROM runs, json_each(tags) WHERE task_id = ?"
			   " AND tags <> '[]' ORDER BY runs.id DESC",
			   SQL_VALUES(sql_integer(task->id)), &reader->tags));
	while (tags->count < TASK_TAG_LIMIT && statement_next(reader->tags, &error)) {
		const char *tag = statement_text(reader->tags, 0);

		if (tag && text_index(tag, (const char *const *)tags->items, tags->count) < 0)
			text_list_add(tags, tag);
	}
	return error;
}

struct error *task_reader_add_outline(struct task_reader *reader, int64_t limit, struct task *task)
{
	TRY(add_run_ids(reader, limit, task));
	return add_tags(reader, task);
}
