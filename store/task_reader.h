/* Reads tasks, with the catalog's lock held. Its statements are prepared once, and kept. */
#pragma once

#include "store/catalog_tasks.h"
#include "store/database.h"

struct task_reader {
	sqlite3 *database;
	sqlite3_stmt *head;
	sqlite3_stmt *nodes;
	sqlite3_stmt *runs;
	sqlite3_stmt *round;
	sqlite3_stmt *run;
	sqlite3_stmt *run_ids;
	sqlite3_stmt *run_count;
	sqlite3_stmt *tags;
};

void task_reader_deinit(struct task_reader *reader);

/* Ends its reading, which would otherwise keep a transaction open. */
void task_reader_rest(struct task_reader *reader);

/* As catalog_get_task_without_runs() and catalog_get_task(). */
struct error *task_reader_read_head(struct task_reader *reader, int64_t id, struct task *out);
struct error *task_reader_read(struct task_reader *reader, int64_t id, struct task *out);

/* The same for a list, in which only a task's latest run is whole. */
struct error *task_reader_read_listed(struct task_reader *reader, int64_t id, struct task *out);

/* Fills in task->outline, with the ids of at most `limit` runs; -1 is no limit. */
struct error *task_reader_add_outline(struct task_reader *reader, int64_t limit, struct task *task);

/* Completes a task that was read. It is slow, and needs no lock. */
void task_parse_spec(struct task *task);
