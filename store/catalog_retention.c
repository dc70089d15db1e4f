/* The rules of retention, and what they remove. */
#include <inttypes.h>

#include "core/base/map.h"
#include "core/calendar/timing.h"
#include "store/catalog_audit.h"
#include "store/catalog_private.h"
#include "store/catalog_storage.h"

#define AGE_SETTING "retention_max_age_days"
#define SIZE_SETTING "retention_max_size_bytes"
#define CLOCK_SETTING "retention_clock"

/* A clock that is this far past the last one seen may be wrong. */
#define LEAP_MS (RETENTION_LEAP_DAYS * MS_PER_DAY)
#define CLOCK_NOTE_INTERVAL_MS (MS_PER_DAY / 24)

/* An upload may have been recorded long before it came. */
#define ENDED_AT "max(created_at, ifnull(finished_at, 0))"

static struct error *select_retention(sqlite3 *database, struct retention *out)
{
	const char *sql = "SELECT value FROM settings WHERE name = ?";

	TRY(database_query_integer(database, sql, SQL_VALUES(sql_text(CLOCK_SETTING)),
				   &out->clock_seen_at));
	TRY(database_query_integer(database, sql, SQL_VALUES(sql_text(AGE_SETTING)),
				   &out->max_age_days));
	return database_query_integer(database, sql, SQL_VALUES(sql_text(SIZE_SETTING)),
				      &out->max_size_bytes);
}

struct error *catalog_get_retention(struct catalog *catalog, struct retention *out)
{
	CATALOG_SCOPE(catalog);

	return select_retention(catalog->database, out);
}

struct error *catalog_set_retention(struct catalog *catalog, const struct retention *retention)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database,
			    "INSERT OR REPLACE INTO settings VALUES ('" AGE_SETTING
			    "', ?), ('" SIZE_SETTING "', ?), ('" CLOCK_SETTING "', ?)",
			    SQL_VALUES(sql_integer(retention->max_age_days),
				       sql_integer(retention->max_size_bytes),
				       sql_integer(clock_unix_ms())));
}

static bool has_leapt(const struct retention *retention, int64_t now)
{
	return retention->clock_seen_at && now - retention->clock_seen_at > LEAP_MS;
}

bool retention_is_age_held(const struct retention *retention)
{
	return retention->max_age_days && has_leapt(retention, clock_unix_ms());
}

static struct error *note_clock(sqlite3 *database, const struct retention *retention)
{
	int64_t now = clock_unix_ms();

	if (has_leapt(retention, now) || now - retention->clock_seen_at < CLOCK_NOTE_INTERVAL_MS)
		return NULL;
	return database_run(database,
			    "INSERT OR REPLACE INTO settings VALUES ('" CLOCK_SETTING "', ?)",
			    SQL_VALUES(sql_integer(now)));
}

void retention_plan_deinit(struct retention_plan *plan)
{
	VECTOR_EACH(run, &plan->runs)
		free(run->task_name);
	vector_deinit(&plan->runs);
}

static struct error *select_expired(sqlite3 *database, const struct retention *retention,
				    size_t limit, struct retention_plan *plan)
{
	int64_t now = clock_unix_ms();
	int64_t cutoff = now - retention->max_age_days * MS_PER_DAY;
	bool limits_age = retention->max_age_days && !has_leapt(retention, now);
	AUTO(statement) sqlite3_stmt *row = NULL;
	struct error *error = NULL;

	TRY(database_prepare(
		database,
		"SELECT id, number, task_id, (SELECT name FROM tasks WHERE id = task_id), " ENDED_AT
		", size_bytes FROM runs WHERE " RUN_HAS_ENDED " AND NOT is_pinned"
		" AND id NOT IN (SELECT max(id) FROM runs WHERE " TASK_HAS_TURNS_TO_COME
		"  GROUP BY task_id, node_id)"
		" AND (size_bytes IS NOT NULL OR NOT has_data) ORDER BY 5, id",
		NULL, &row));
	while (plan->runs.count < limit && statement_next(row, &error)) {
		int64_t ended_at = sqlite3_column_int64(row, 4);
		int64_t bytes = sqlite3_column_int64(row, 5);
		bool is_too_old = limits_age && ended_at < cutoff;
		bool lacks_room =
			retention->max_size_bytes && plan->kept_bytes > retention->max_size_bytes;

		if (!is_too_old && !lacks_room)
			break;
		/* A run without a file makes no room. */
		if (!is_too_old && !bytes)
			continue;
		plan->kept_bytes -= bytes;
		VECTOR_PUSH(&plan->runs,
			    (struct expired_run){.id = sqlite3_column_int64(row, 0),
						 .number = sqlite3_column_int64(row, 1),
						 .task_id = sqlite3_column_int64(row, 2),
						 .task_name = text_copy(statement_text(row, 3)),
						 .ended_at = ended_at,
						 .bytes = bytes,
						 .is_too_old = is_too_old});
	}
	return error;
}

static struct error *make_plan(sqlite3 *database, const struct retention *retention,
			       int64_t unmeasured_bytes, size_t limit, struct retention_plan *plan)
{
	TRY(database_query_integer(database, "SELECT sum(size_bytes) FROM runs", NULL,
				   &plan->kept_bytes));
	plan->kept_bytes += unmeasured_bytes;

	bool fits = !retention->max_size_bytes || plan->kept_bytes <= retention->max_size_bytes;

	if (fits && !retention->max_age_days)
		return NULL;
	return select_expired(database, retention, limit, plan);
}

static struct error *mark_emptied_tasks(sqlite3 *database, struct retention_plan *plan)
{
	AUTO(map) struct map runs_left = {0};
	AUTO(statement) sqlite3_stmt *row = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database, "SELECT task_id, count(*) FROM runs GROUP BY task_id", NULL,
			     &row));
	while (statement_next(row, &error))
		map_put(&runs_left, (uint64_t)sqlite3_column_int64(row, 0),
			(uint32_t)sqlite3_column_int(row, 1));
	TRY(error);
	VECTOR_EACH(run, &plan->runs) {
		uint32_t left = map_get(&runs_left, (uint64_t)run->task_id) - 1;

		map_put(&runs_left, (uint64_t)run->task_id, left);
		run->takes_task = left == 0;
	}
	return NULL;
}

struct error *catalog_plan_retention(struct catalog *catalog, const struct retention *retention,
				     int64_t unmeasured_bytes, struct retention_plan *out)
{
	CATALOG_SCOPE(catalog);

	TRY(make_plan(catalog->database, retention, unmeasured_bytes, SIZE_MAX, out));
	return mark_emptied_tasks(catalog->database, out);
}

static struct error *remove_expired(struct catalog *catalog, struct expired_run *run)
{
	TRY(runs_delete(catalog->database, run->id, run->task_id, &run->takes_task));

	AUTO_FREE char *subject =
		text_format("run %" PRId64 " (%.200s)%s: %s", run->id, run->task_name,
			    run->takes_task ? " and its task" : "",
			    run->is_too_old ? "past the age limit" : "over the size limit");

	return audit_insert(catalog, &(struct audit_entry){.via = "retention",
							   .action = "run.expire",
							   .subject = subject});
}

static struct error *remove_planned(struct catalog *catalog, struct retention_plan *plan)
{
	VECTOR_EACH(run, &plan->runs)
		TRY(remove_expired(catalog, run));
	return NULL;
}

struct error *catalog_apply_retention(struct catalog *catalog, int64_t unmeasured_bytes,
				      size_t limit, struct id_list *removed)
{
	CATALOG_SCOPE(catalog);
	AUTO(retention_plan) struct retention_plan plan = {0};
	struct retention retention = {0};

	TRY(select_retention(catalog->database, &retention));
	if (!retention.max_age_days && !retention.max_size_bytes)
		return NULL;
	TRY(note_clock(catalog->database, &retention));
	TRY(make_plan(catalog->database, &retention, unmeasured_bytes, limit, &plan));
	if (!plan.runs.count)
		return NULL;
	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	TRY(database_conclude(catalog->database, remove_planned(catalog, &plan)));
	VECTOR_EACH(run, &plan.runs)
		VECTOR_PUSH(removed, run->id);
	return NULL;
}
