/* What is kept beside a run: its users' remarks, and the figures for a trend. */
#include "store/catalog_private.h"
#include "store/catalog_runs.h"

static struct error *refresh_search_text(struct catalog *catalog, int64_t run_id)
{
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(
		catalog->database,
		"SELECT ifnull(note, '') || ifnull(labels, char(10)) ||"
		" ifnull((SELECT group_concat(value, char(10)) FROM json_each(tags)), '')"
		" FROM runs WHERE id = ?",
		SQL_VALUES(sql_integer(run_id)), &statement));
	if (!statement_next(statement, &error))
		return error ? error : error_create(ERROR_NOT_FOUND, NULL, "The run was deleted");

	AUTO_FREE char *folded = catalog_fold_case(catalog, statement_text(statement, 0));

	return database_run(catalog->database, "UPDATE runs SET search_text = ? WHERE id = ?",
			    SQL_VALUES(sql_text(folded), sql_integer(run_id)));
}

struct error *runs_update_remarks(struct catalog *catalog, const struct run *run, unsigned parts)
{
	const struct run_remarks *remarks = &run->remarks;
	AUTO_JSON json_t *tags = json_text_list(&remarks->tags);
	AUTO_FREE char *tags_text = json_dumps(tags, JSON_COMPACT);
	AUTO(buffer) struct buffer labels = {0};

	VECTOR_EACH(label, &remarks->labels)
		buffer_format(&labels, "%s%s\n", labels.size ? "" : "\n", *label);
	TRY(database_run(catalog->database,
			 "UPDATE runs SET note = iif(?, ?, note), tags = iif(?, ?, tags),"
			 " labels = iif(?, ?, labels),"
			 " work_count = iif(?, nullif(?, 0), work_count),"
			 " work_unit = iif(?, ?, work_unit) WHERE id = ?",
			 SQL_VALUES(sql_integer(parts & REMARK_NOTE), sql_text(remarks->note),
				    sql_integer(parts & REMARK_TAGS), sql_text(tags_text),
				    sql_integer(parts & REMARK_LABELS), sql_text(labels.bytes),
				    sql_integer(parts & REMARK_WORK_COUNT),
				    sql_real(remarks->work_count),
				    sql_integer(parts & REMARK_WORK_UNIT),
				    sql_text(remarks->work_unit), sql_integer(run->id))));
	return refresh_search_text(catalog, run->id);
}

struct error *catalog_set_run_remarks(struct catalog *catalog, const struct run *run,
				      unsigned parts)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, runs_update_remarks(catalog, run, parts));
}

struct error *catalog_get_run_figures(struct catalog *catalog, int64_t run_id, json_t **out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, "SELECT figures FROM run_figures WHERE run_id = ?",
			     SQL_VALUES(sql_integer(run_id)), &statement));
	*out = statement_next(statement, &error) ? json_loads(statement_text(statement, 0), 0, NULL)
						 : NULL;
	return error;
}

struct error *catalog_set_run_figures(struct catalog *catalog, int64_t run_id,
				      const json_t *figures)
{
	AUTO_FREE char *text = json_dumps(figures, JSON_COMPACT);
	CATALOG_SCOPE(catalog);

	return database_run(
		catalog->database,
		"INSERT OR REPLACE INTO run_figures SELECT id, ? FROM runs WHERE id = ?",
		SQL_VALUES(sql_text(text), sql_integer(run_id)));
}
