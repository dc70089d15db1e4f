/* Finding tasks. Its cost grows with the tasks, and not with their runs. */
#include <string.h>

#include "store/catalog_private.h"
#include "store/catalog_projects.h"
#include "store/clause.h"

enum {
	SEARCH_WORD_LIMIT = 64
};

#define HAS_RUN(state) "id IN (SELECT task_id FROM runs WHERE state = '" state "')"
#define HAS_LATEST_RUN(state)                                                                      \
	"id IN (SELECT task_id FROM runs AS own WHERE state = '" state "'"                         \
	" AND round = (SELECT max(round) FROM runs WHERE task_id = own.task_id))"

/* A task is in the first state whose condition holds, as in task_state(). */
static const struct {
	enum run_state state;
	const char *condition;
} states[] = {
	{RUN_RUNNING, HAS_RUN("running")},
	{RUN_QUEUED, HAS_RUN("queued")},
	{RUN_FAILED, HAS_LATEST_RUN("failed")},
	{RUN_STOPPED, HAS_LATEST_RUN("stopped")},
	{RUN_DONE, "1"},
};

static char *keep_folded(struct clause *clause, const struct catalog *catalog, const char *text)
{
	AUTO_FREE char *seen = text_as_seen(text);

	return clause_keep(clause, catalog_fold_case(catalog, seen));
}

static struct error *add_search(struct clause *clause, char *folded)
{
	size_t count = 0;

	for (const char *word; (word = strsep(&folded, " \t\r\n"));) {
		if (word[0] && ++count > SEARCH_WORD_LIMIT)
			return error_with_field(error_create(ERROR_INVALID, "Search for fewer.",
							     "A search has at most %d words",
							     SEARCH_WORD_LIMIT),
						"search");
		/* instr() has no wildcards, so whatever is searched for is plain text. */
		if (word[0])
			clause_add(clause,
				   "(instr(search_text, ?) OR id IN (SELECT task_id FROM runs"
				   " WHERE search_text IS NOT NULL AND instr(search_text, ?)))",
				   sql_text(word));
	}
	return NULL;
}

static void add_state(struct clause *clause, const char *name)
{
	for (size_t i = 0; i < ARRAY_LENGTH(states); i++) {
		bool is_wanted = text_equals(run_state_names[states[i].state], name);
		AUTO_FREE char *condition =
			text_format("%s%s", is_wanted ? "" : "NOT ", states[i].condition);

		clause_add(clause, condition, (struct sql_value){0});
		if (is_wanted)
			return;
	}
}

static struct error *add_filter(struct clause *clause, const struct catalog *catalog,
				const struct task_filter *filter)
{
	AUTO_FREE char *project = text_as_seen(filter->project);

	if (filter->owner)
		clause_add(clause, "owner_id = (SELECT id FROM users WHERE folded_name = ?)",
			   sql_text(keep_folded(clause, catalog, filter->owner)));
	if (filter->node_id)
		clause_add(clause, "id IN (SELECT task_id FROM task_nodes WHERE node_id = ?)",
			   sql_integer(filter->node_id));
	if (text_equals(project, NO_PROJECT))
		clause_add(clause, "project_id IS NULL", (struct sql_value){0});
	else if (filter->project)
		clause_add(clause, "project_id = (SELECT id FROM projects WHERE folded_name = ?)",
			   sql_text(keep_folded(clause, catalog, filter->project)));
	if (filter->state)
		add_state(clause, filter->state);
	if (filter->search)
		TRY(add_search(clause, keep_folded(clause, catalog, filter->search)));
	return NULL;
}

/* One pass counts the matches and finds the page. Without conditions, SQLite counts faster. */
static struct error *find_page(sqlite3 *database, struct clause *clause,
			       const struct task_filter *filter, struct id_list *ids,
			       int64_t *total)
{
	AUTO_FREE char *sql =
		text_format("SELECT id FROM tasks%s ORDER BY id DESC", buffer_text(&clause->sql));
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(database, sql, clause_values(clause), &statement));
	for (*total = 0; statement_next(statement, &error); ++*total) {
		bool is_full = (int64_t)ids->count == filter->limit;

		if (is_full && !clause->sql.size)
			return database_query_integer(database, "SELECT count(*) FROM tasks", NULL,
						      total);
		if (!is_full && *total >= filter->offset)
			VECTOR_PUSH(ids, sqlite3_column_int64(statement, 0));
	}
	return error;
}

static struct error *read_page(struct task_reader *reader, struct clause *clause,
			       const struct task_filter *filter, struct task_page *out)
{
	AUTO_VECTOR struct id_list ids = {0};

	TRY(find_page(reader->database, clause, filter, &ids, &out->total));
	VECTOR_EACH(id, &ids) {
		VECTOR_PUSH(&out->tasks, (struct task){0});
		TRY(task_reader_read_listed(reader, *id, &VECTOR_LAST(&out->tasks)));
		TRY(task_reader_add_outline(reader, LISTED_RUN_LIMIT, &VECTOR_LAST(&out->tasks)));
	}
	return NULL;
}

static struct error *read_locked(struct catalog *catalog, struct clause *clause,
				 const struct task_filter *filter, struct task_page *out)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN"));
	return database_conclude(catalog->database,
				 read_page(&catalog->task_reader, clause, filter, out));
}

struct error *catalog_list_tasks(struct catalog *catalog, const struct task_filter *filter,
				 struct task_page *out)
{
	AUTO(clause) struct clause clause = {0};

	TRY(add_filter(&clause, catalog, filter));
	TRY(read_locked(catalog, &clause, filter, out));
	VECTOR_EACH(task, &out->tasks)
		task_parse_spec(task);
	return NULL;
}
