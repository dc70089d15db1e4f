/* What the catalog's own files share. */
#pragma once

#include <locale.h>

#include "core/base/lock.h"
#include "store/catalog.h"
#include "store/catalog_log.h"
#include "store/task_reader.h"

struct catalog {
	pthread_mutex_t lock; /* guards the database and its log; see CATALOG_SCOPE */
	sqlite3 *database;
	struct catalog_log log;
	struct task_reader task_reader;
	locale_t utf8_locale; /* zero if the system has none */
};

struct catalog *catalog_enter(struct catalog *catalog);
void catalog_leave(struct catalog **entered);

/* Holds the catalog's lock to the end of the scope, and then waits for its commits to be on disk.
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): it expands to a declaration. */
#define CATALOG_SCOPE(which)                                                                       \
	__attribute__((cleanup(catalog_leave), unused)) struct catalog *entered_ =                 \
		catalog_enter(which)
/* NOLINTEND(bugprone-macro-parentheses) */

struct error *catalog_migrate(sqlite3 *database);

/* Fails unless it is an undamaged catalog that this version can use. Messages call it `name`. */
struct error *catalog_verify(sqlite3 *database, const char *name);

/* Valid UTF-8 in lower case, for matching in any script. The caller frees it. */
char *catalog_fold_case(const struct catalog *catalog, const char *text);

/* Borrowed until the statement steps on. NULL for a NULL. */
static inline const char *statement_text(sqlite3_stmt *statement, int column)
{
	return (const char *)sqlite3_column_text(statement, column);
}

/* For the tasks' file, which holds the lock and a transaction while it calls them. */
struct error *runs_insert(sqlite3 *database, int64_t task_id, const struct placement *placement,
			  int64_t user_id);

/* With the lock held. The id of the project `name`, made for `user_id` if need be; 0 for NULL. */
struct error *projects_ensure(struct catalog *catalog, const char *name, int64_t user_id,
			      int64_t *id);

/* With the lock held. They are for changes that are one transaction with others. */
struct audit_entry;
struct error *audit_insert(struct catalog *catalog, const struct audit_entry *entry);
struct error *runs_delete(sqlite3 *database, int64_t run_id, int64_t task_id, bool *took_task);
struct error *runs_fail(sqlite3 *database, int64_t node_id, enum run_state state,
			const struct error *reason);

#define SELECT_RUNS                                                                                \
	"SELECT id, task_id, number, user_id, created_at, state, started_at, finished_at,"         \
	" has_data, ifnull(elapsed_s, -1), ifnull(samples, -1), ending, exit_status, error,"       \
	" ifnull(finished_executions, -1), work_count, work_unit, tags, note,"                     \
	" round, node_id, (SELECT name FROM nodes WHERE nodes.id = node_id), due_at, is_stopping," \
	" is_pinned, ifnull(size_bytes, -1)"                                                       \
	", labels, upload_name, upload_host, upload_repeat, upload_duration_s, upload_work_count," \
	" upload_work_unit,"                                                                       \
	" iif(upload_repeat, (SELECT name FROM users WHERE users.id = user_id), NULL)"             \
	" FROM runs "

/* A row of SELECT_RUNS. */
struct run runs_read_row(sqlite3_stmt *row);

/* Appends those of a `labels` column. */
void runs_read_labels(const char *text, struct text_list *out);

/* Conditions on a row of `runs`. The first is that of an index, word for word. */
#define RUN_IS_UNFINISHED "state IN ('queued', 'running')"
#define RUN_HAS_ENDED "state NOT IN ('queued', 'running')"
#define TASK_HAS_TURNS_TO_COME                                                                     \
	"task_id IN (SELECT task_id FROM schedules WHERE next_at OR is_paused)"

/* For the uploads' file, which holds the lock and a transaction too. */
struct error *tasks_insert(struct catalog *catalog, const struct task_spec *spec,
			   const struct user *owner, const struct placement *placement,
			   int64_t *id);
struct error *runs_update(sqlite3 *database, const struct run *run,
			  const struct run_output *output);
struct error *runs_update_remarks(struct catalog *catalog, const struct run *run, unsigned parts);
struct error *runs_select(sqlite3 *database, const char *where, const struct sql_value *values,
			  struct run_list *out);
