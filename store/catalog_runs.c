#include "store/catalog_runs.h"

#include <string.h>

#include "core/base/clock.h"
#include "store/catalog_private.h"
#include "store/catalog_tasks.h"

const char *const run_state_names[RUN_STATE_COUNT] = {"queued", "running", "done", "stopped",
						      "failed"};

void run_deinit(struct run *run)
{
	json_decref(run->status.error);
	free(run->node_name);
	free(run->remarks.note);
	free(run->remarks.work_unit);
	text_list_deinit(&run->remarks.tags);
	text_list_deinit(&run->remarks.labels);
	free(run->upload.user_name);
	free(run->upload.file_name);
	free(run->upload.host);
	free(run->upload.work_unit);
	*run = (struct run){0};
}

void run_list_deinit(struct run_list *list)
{
	VECTOR_EACH(run, &list->runs)
		run_deinit(run);
	vector_deinit(&list->runs);
}

void placement_deinit(struct placement *placement)
{
	vector_deinit(&placement->nodes);
}

void run_output_deinit(struct run_output *output)
{
	buffer_deinit(&output->bytes);
	*output = (struct run_output){0};
}

static struct text_list read_tags(const char *text)
{
	AUTO_JSON json_t *array = text ? json_loads(text, 0, NULL) : NULL;
	struct text_list tags = {0};

	for (size_t i = 0; i < json_array_size(array); i++) {
		if (json_is_string(json_array_get(array, i)))
			text_list_add(&tags, json_string_value(json_array_get(array, i)));
	}
	return tags;
}

void runs_read_labels(const char *text, struct text_list *out)
{
	AUTO_FREE char *lines = text_copy(text);
	char *rest = lines;

	for (const char *line; (line = strsep(&rest, "\n"));) {
		if (strchr(line, '='))
			text_list_add(out, line);
	}
}

static struct text_list read_labels(const char *text)
{
	struct text_list labels = {0};

	runs_read_labels(text, &labels);
	return labels;
}

static struct run_upload read_upload(sqlite3_stmt *row, int first)
{
	return (struct run_upload){
		.file_name = text_copy(statement_text(row, first)),
		.host = text_copy(statement_text(row, first + 1)),
		.repeat = sqlite3_column_double(row, first + 2),
		.duration_s = sqlite3_column_double(row, first + 3),
		.work_count = sqlite3_column_double(row, first + 4),
		.work_unit = text_copy(statement_text(row, first + 5)),
		.user_name = text_copy(statement_text(row, first + 6)),
	};
}

struct run runs_read_row(sqlite3_stmt *row)
{
	int state = text_index(statement_text(row, 5), run_state_names, RUN_STATE_COUNT);
	int ending = text_index(statement_text(row, 11), ending_names, ENDING_COUNT);
	const char *error = statement_text(row, 13);

	return (struct run){
		.id = sqlite3_column_int64(row, 0),
		.task_id = sqlite3_column_int64(row, 1),
		.number = sqlite3_column_int64(row, 2),
		.user_id = sqlite3_column_int64(row, 3),
		.created_at = sqlite3_column_int64(row, 4),
		.status.state = state < 0 ? RUN_FAILED : (enum run_state)state,
		.status.started_at = sqlite3_column_int64(row, 6),
		.status.finished_at = sqlite3_column_int64(row, 7),
		.status.has_data = sqlite3_column_int(row, 8) != 0,
		.status.elapsed_s = sqlite3_column_double(row, 9),
		.status.samples = sqlite3_column_int64(row, 10),
		.status.ending = ending < 0 ? ENDING_NONE : (enum ending)ending,
		.status.exit_status = sqlite3_column_int64(row, 12),
		.status.error = error ? json_loads(error, 0, NULL) : NULL,
		.status.finished_executions = sqlite3_column_int64(row, 14),
		.remarks.work_count = sqlite3_column_double(row, 15),
		.remarks.work_unit = text_copy(statement_text(row, 16)),
		.remarks.tags = read_tags(statement_text(row, 17)),
		.remarks.note = text_copy(statement_text(row, 18)),
		.round = sqlite3_column_int64(row, 19),
		.node_id = sqlite3_column_int64(row, 20),
		.node_name = text_copy(statement_text(row, 21)),
		.due_at = sqlite3_column_int64(row, 22),
		.status.is_stopping = sqlite3_column_int(row, 23) != 0,
		.is_pinned = sqlite3_column_int(row, 24) != 0,
		.size_bytes = sqlite3_column_int64(row, 25),
		.remarks.labels = read_labels(statement_text(row, 26)),
		.upload = read_upload(row, 27),
	};
}

/* Leaves out->id zero if there is no such run. */
static struct error *select_run(struct catalog *catalog, const char *sql,
				const struct sql_value *values, struct run *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, sql, values, &statement));
	*out = statement_next(statement, &error) ? runs_read_row(statement) : (struct run){0};
	return error;
}

struct error *catalog_get_run(struct catalog *catalog, int64_t id, struct run *out)
{
	TRY(select_run(catalog, SELECT_RUNS "WHERE id = ?", SQL_VALUES(sql_integer(id)), out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, "Its task may have been deleted.",
				    "There is no run %lld", (long long)id);
	return NULL;
}

struct error *catalog_next_queued_run(struct catalog *catalog, int64_t node_id, struct run *out)
{
	return select_run(catalog,
			  SELECT_RUNS "WHERE state = 'queued' AND node_id = ?"
				      " ORDER BY max(due_at, ?), id LIMIT 1",
			  SQL_VALUES(sql_integer(node_id), sql_integer(clock_unix_ms())), out);
}

struct error *catalog_claim_run(struct catalog *catalog, struct run *run, bool *is_claimed)
{
	CATALOG_SCOPE(catalog);

	run->status.state = RUN_RUNNING;
	run->status.started_at = clock_unix_ms();
	TRY(database_run(catalog->database,
			 "UPDATE runs SET state = 'running', started_at = ? WHERE id = ? AND state "
			 "= 'queued'",
			 SQL_VALUES(sql_integer(run->status.started_at), sql_integer(run->id))));
	*is_claimed = sqlite3_changes(catalog->database) > 0;
	return NULL;
}

struct error *catalog_withdraw_runs(struct catalog *catalog, int64_t task_id)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "UPDATE runs SET state = 'stopped', finished_at = ? WHERE task_id = ? "
			    "AND state = 'queued'",
			    SQL_VALUES(sql_integer(clock_unix_ms()), sql_integer(task_id)));
}

/* A revocation fails the node's queued runs, so one that came after it would wait for ever. */
static struct error *check_not_revoked(sqlite3 *database, int64_t node_id)
{
	int64_t is_revoked = 0;

	TRY(database_query_integer(database, "SELECT is_revoked FROM nodes WHERE id = ?",
				   SQL_VALUES(sql_integer(node_id)), &is_revoked));
	if (is_revoked)
		return error_create(ERROR_CONFLICT, "Choose another node.", "The node was revoked");
	return NULL;
}

struct error *runs_insert(sqlite3 *database, int64_t task_id, const struct placement *placement,
			  int64_t user_id)
{
	int64_t round = 0;

	TRY(database_query_integer(
		database, "SELECT round FROM runs WHERE task_id = ? ORDER BY id DESC LIMIT 1",
		SQL_VALUES(sql_integer(task_id)), &round));
	VECTOR_EACH(node_id, &placement->nodes) {
		TRY(check_not_revoked(database, *node_id));
		TRY(database_run(database,
				 "INSERT INTO runs (task_id, number, round, node_id, user_id,"
				 " created_at, due_at, state)"
				 " VALUES (?1, 1 + ifnull((SELECT number FROM runs"
				 "  WHERE task_id = ?1 ORDER BY id DESC LIMIT 1), 0),"
				 " ?2, nullif(?3, 0), ?4, ?5, ?6, 'queued')",
				 SQL_VALUES(sql_integer(task_id), sql_integer(round + 1),
					    sql_integer(*node_id), sql_integer(user_id),
					    sql_integer(clock_unix_ms()),
					    sql_integer(placement->due_at))));
	}
	return NULL;
}

struct error *catalog_add_runs(struct catalog *catalog, int64_t task_id,
			       const struct placement *placement, int64_t user_id)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database,
				 runs_insert(catalog->database, task_id, placement, user_id));
}

struct error *runs_select(sqlite3 *database, const char *where, const struct sql_value *values,
			  struct run_list *out)
{
	AUTO_FREE char *sql = text_format("%s%s", SELECT_RUNS, where);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database, sql, values, &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->runs, runs_read_row(statement));
	return error;
}

struct error *catalog_list_running_runs(struct catalog *catalog, struct run_list *out)
{
	CATALOG_SCOPE(catalog);

	return runs_select(catalog->database, "WHERE state = 'running'", NULL, out);
}

struct error *runs_fail(sqlite3 *database, int64_t node_id, enum run_state state,
			const struct error *reason)
{
	AUTO_JSON json_t *json = error_to_json(reason);
	AUTO_FREE char *text = json_dumps(json, JSON_COMPACT);

	/* When it ended, and how much it had gathered by then, are not known. */
	return database_run(
		database,
		"UPDATE runs SET state = 'failed', error = ?, elapsed_s = NULL,"
		" samples = NULL, finished_executions = NULL"
		" WHERE state = ? AND node_id = ?",
		SQL_VALUES(sql_text(text), sql_text(run_state_names[state]), sql_integer(node_id)));
}

struct error *catalog_fail_runs(struct catalog *catalog, int64_t node_id, enum run_state state,
				const struct error *reason)
{
	CATALOG_SCOPE(catalog);

	return runs_fail(catalog->database, node_id, state, reason);
}

struct error *runs_update(sqlite3 *database, const struct run *run, const struct run_output *output)
{
	const struct run_status *status = &run->status;
	AUTO_FREE char *error = status->error ? json_dumps(status->error, JSON_COMPACT) : NULL;

	TRY(database_run(database,
			 "UPDATE runs SET state = ?, started_at = nullif(?, 0),"
			 " finished_at = nullif(?, 0), has_data = ?, elapsed_s = nullif(?, -1),"
			 " samples = nullif(?, -1), ending = ?, exit_status = ?, error = ?,"
			 " finished_executions = nullif(?, -1), is_stopping = ? WHERE id = ?",
			 SQL_VALUES(sql_text(run_state_names[status->state]),
				    sql_integer(status->started_at),
				    sql_integer(status->finished_at), sql_integer(status->has_data),
				    sql_real(status->elapsed_s), sql_integer(status->samples),
				    sql_text(ending_names[status->ending]),
				    sql_integer(status->exit_status), sql_text(error),
				    sql_integer(status->finished_executions),
				    sql_integer(status->is_stopping), sql_integer(run->id))));
	if (!output)
		return NULL;
	return database_run(database, "INSERT OR REPLACE INTO run_outputs VALUES (?, ?, ?, ?)",
			    SQL_VALUES(sql_integer(run->id), sql_integer(output->total_bytes),
				       sql_integer(output->head_bytes),
				       sql_blob(output->bytes.bytes, output->bytes.size)));
}

struct error *catalog_update_run(struct catalog *catalog, const struct run *run,
				 const struct run_output *output)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, runs_update(catalog->database, run, output));
}

struct error *catalog_get_run_output(struct catalog *catalog, int64_t run_id,
				     struct run_output *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     "SELECT total_bytes, max(0, min(head_bytes, length(bytes))), bytes"
			     " FROM run_outputs WHERE run_id = ?",
			     SQL_VALUES(sql_integer(run_id)), &statement));
	if (!statement_next(statement, &error))
		return error;

	const void *bytes = sqlite3_column_blob(statement, 2);

	buffer_append(&out->bytes, bytes, (size_t)sqlite3_column_bytes(statement, 2));
	out->total_bytes = sqlite3_column_int64(statement, 0);
	out->head_bytes = sqlite3_column_int64(statement, 1);
	return NULL;
}
