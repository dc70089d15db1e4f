#include "store/catalog_schedules.h"

#include "store/catalog_private.h"

/* Runs of the task ?1 that wait for their turn at the time ?2, and those that were withdrawn. */
#define IS_WAITING "task_id = ?1 AND state = 'queued' AND due_at > ?2"
#define WAS_WAITING                                                                                \
	"task_id = ?1 AND state = 'stopped' AND started_at IS NULL AND finished_at < due_at"       \
	" AND round = (SELECT round FROM runs WHERE task_id = ?1 ORDER BY id DESC LIMIT 1)"

void schedule_deinit(struct schedule *schedule)
{
	timing_deinit(&schedule->timing);
	free(schedule->last.reason);
	*schedule = (struct schedule){0};
}

struct error *catalog_get_schedule(struct catalog *catalog, int64_t task_id, struct schedule *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *row = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database,
			     "SELECT kind, at, time_of_day_s, every_minutes, time_zone, is_paused,"
			     " next_at, last_due_at, last_at, last_round, last_reason"
			     " FROM schedules WHERE task_id = ?",
			     SQL_VALUES(sql_integer(task_id)), &row));
	if (!statement_next(row, &error))
		return error;

	int kind = text_index(statement_text(row, 0), timing_kind_names, TIMING_KIND_COUNT);

	*out = (struct schedule){
		.task_id = task_id,
		.timing.kind = kind < 0 ? TIMING_ONCE : (enum timing_kind)kind,
		.timing.at = sqlite3_column_int64(row, 1),
		.timing.time_of_day_s = sqlite3_column_int64(row, 2),
		.timing.every_minutes = sqlite3_column_int64(row, 3),
		.timing.time_zone = text_copy(statement_text(row, 4)),
		.is_paused = sqlite3_column_int(row, 5) != 0,
		.next_at = sqlite3_column_int64(row, 6),
		.last.due_at = sqlite3_column_int64(row, 7),
		.last.at = sqlite3_column_int64(row, 8),
		.last.round = sqlite3_column_int64(row, 9),
		.last.reason = text_copy(statement_text(row, 10)),
	};
	return NULL;
}

static struct error *move_waiting_runs(sqlite3 *database, int64_t task_id, int64_t next_at)
{
	int64_t now = clock_unix_ms();

	if (!next_at)
		return database_run(database,
				    "UPDATE runs SET state = 'stopped', finished_at = ?2"
				    " WHERE " IS_WAITING,
				    SQL_VALUES(sql_integer(task_id), sql_integer(now)));
	return database_run(
		database,
		"UPDATE runs SET state = 'queued', finished_at = NULL, due_at = ?3"
		" WHERE (" IS_WAITING ") OR (" WAS_WAITING ")",
		SQL_VALUES(sql_integer(task_id), sql_integer(now), sql_integer(next_at)));
}

static struct error *write_schedule(sqlite3 *database, const struct schedule *schedule)
{
	const struct timing *timing = &schedule->timing;
	const struct turn *last = &schedule->last;

	TRY(database_run(
		database,
		"INSERT OR REPLACE INTO schedules SELECT id, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?"
		" FROM tasks WHERE id = ?",
		SQL_VALUES(sql_text(timing_kind_names[timing->kind]), sql_integer(timing->at),
			   sql_integer(timing->time_of_day_s), sql_integer(timing->every_minutes),
			   sql_text(timing->time_zone), sql_integer(schedule->is_paused),
			   sql_integer(schedule->next_at), sql_integer(last->due_at),
			   sql_integer(last->at), sql_integer(last->round), sql_text(last->reason),
			   sql_integer(schedule->task_id))));
	return move_waiting_runs(database, schedule->task_id, schedule->next_at);
}

struct error *catalog_save_schedule(struct catalog *catalog, const struct schedule *schedule)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, write_schedule(catalog->database, schedule));
}

static struct error *delete_schedule(sqlite3 *database, int64_t task_id)
{
	TRY(database_run(database, "DELETE FROM schedules WHERE task_id = ?",
			 SQL_VALUES(sql_integer(task_id))));
	return move_waiting_runs(database, task_id, 0);
}

struct error *catalog_remove_schedule(struct catalog *catalog, int64_t task_id)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, delete_schedule(catalog->database, task_id));
}

static struct error *select_ids(struct catalog *catalog, const char *sql,
				const struct sql_value *values, struct id_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, sql, values, &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(out, sqlite3_column_int64(statement, 0));
	return error;
}

struct error *catalog_list_schedules(struct catalog *catalog, struct id_list *out)
{
	return select_ids(catalog,
			  "SELECT task_id FROM schedules"
			  " ORDER BY next_at = 0, next_at, is_paused DESC, task_id DESC",
			  NULL, out);
}

struct error *catalog_list_due_schedules(struct catalog *catalog, int64_t now, struct id_list *out)
{
	/* A first turn, which is at `at`, may be as far away as its user likes. */
	return select_ids(
		catalog,
		"SELECT task_id FROM schedules WHERE next_at AND (next_at <= ?1"
		" OR (next_at > at AND"
		"  next_at > ?1 + 2 * iif(every_minutes, every_minutes * ?2, ?3)))"
		" ORDER BY next_at",
		SQL_VALUES(sql_integer(now), sql_integer(MS_PER_MINUTE), sql_integer(MS_PER_DAY)),
		out);
}

struct error *catalog_withdraw_run(struct catalog *catalog, int64_t run_id)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "UPDATE runs SET state = 'stopped', finished_at = max(?, due_at)"
			    " WHERE id = ? AND state = 'queued'",
			    SQL_VALUES(sql_integer(clock_unix_ms()), sql_integer(run_id)));
}

struct error *catalog_release_waiting_runs(struct catalog *catalog, int64_t task_id,
					   int64_t user_id)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "UPDATE runs SET due_at = 0, user_id = ?3 WHERE " IS_WAITING,
			    SQL_VALUES(sql_integer(task_id), sql_integer(clock_unix_ms()),
				       sql_integer(user_id)));
}
