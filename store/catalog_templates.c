#include "store/catalog_templates.h"

#include "store/catalog_private.h"

#define SELECT_TEMPLATES                                                                           \
	"SELECT id, name, owner_id, (SELECT name FROM users WHERE id = templates.owner_id),"       \
	" changed_at, changed_by, (SELECT name FROM projects WHERE id = project_id), spec,"        \
	" (SELECT json_group_array(json_array(value, ifnull(nodes.name, '' || value)))"            \
	"  FROM json_each(node_ids) LEFT JOIN nodes ON nodes.id = value)"                          \
	" FROM templates "

void task_template_deinit(struct task_template *saved)
{
	free(saved->name);
	free(saved->owner_name);
	free(saved->changed_by);
	free(saved->project_name);
	task_spec_deinit(&saved->spec);
	vector_deinit(&saved->nodes);
	text_list_deinit(&saved->node_names);
	*saved = (struct task_template){0};
}

void template_list_deinit(struct template_list *list)
{
	VECTOR_EACH(saved, &list->templates)
		task_template_deinit(saved);
	vector_deinit(&list->templates);
}

static struct task_template read_template(sqlite3_stmt *row)
{
	AUTO_JSON json_t *spec = json_loads(statement_text(row, 7), 0, NULL);
	AUTO_JSON json_t *nodes = json_loads(statement_text(row, 8), 0, NULL);
	struct task_template saved = {
		.id = sqlite3_column_int64(row, 0),
		.name = text_copy(statement_text(row, 1)),
		.owner_id = sqlite3_column_int64(row, 2),
		.owner_name = text_copy(statement_text(row, 3)),
		.changed_at = sqlite3_column_int64(row, 4),
		.changed_by = text_copy(statement_text(row, 5)),
		.project_name = text_copy(statement_text(row, 6)),
	};

	/* One spec that can no longer be read must not hide the list, or block its own deletion. */
	error_destroy(task_spec_from_json(spec, &saved.spec));
	for (size_t i = 0; i < json_array_size(nodes); i++) {
		const json_t *node = json_array_get(nodes, i);

		VECTOR_PUSH(&saved.nodes, json_integer_value(json_array_get(node, 0)));
		text_list_add(&saved.node_names, json_string_value(json_array_get(node, 1)));
	}
	return saved;
}

struct error *catalog_list_templates(struct catalog *catalog, struct template_list *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, SELECT_TEMPLATES "ORDER BY folded_name", NULL,
			     &statement));
	while (statement_next(statement, &error))
		VECTOR_PUSH(&out->templates, read_template(statement));
	return error;
}

/* Leaves out->id zero if there is none. */
static struct error *select_template(struct catalog *catalog, const char *sql, struct sql_value key,
				     struct task_template *out)
{
	CATALOG_SCOPE(catalog);
	AUTO(statement) sqlite3_stmt *statement = NULL;
	struct error *error = NULL;

	TRY(database_prepare(catalog->database, sql, SQL_VALUES(key), &statement));
	if (statement_next(statement, &error))
		*out = read_template(statement);
	return error;
}

struct error *catalog_get_template(struct catalog *catalog, int64_t id, struct task_template *out)
{
	TRY(select_template(catalog, SELECT_TEMPLATES "WHERE id = ?", sql_integer(id), out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, "It may have been deleted.",
				    "There is no template %lld", (long long)id);
	return NULL;
}

struct error *catalog_find_template(struct catalog *catalog, const char *name,
				    struct task_template *out)
{
	AUTO_FREE char *folded = catalog_fold_case(catalog, name);

	TRY(select_template(catalog, SELECT_TEMPLATES "WHERE folded_name = ?", sql_text(folded),
			    out));
	if (!out->id)
		return error_create(ERROR_NOT_FOUND, "The Templates page lists them.",
				    "There is no template \"%s\"", name);
	return NULL;
}

static struct error *check_fits(sqlite3 *database, const struct task_template *saved,
				const char *folded_name)
{
	int64_t namesake = 0;
	int64_t count = 0;

	TRY(database_query_integer(database, "SELECT id FROM templates WHERE folded_name = ?",
				   SQL_VALUES(sql_text(folded_name)), &namesake));
	if (namesake && namesake != saved->id)
		return error_with_field(
			error_create(ERROR_CONFLICT, "Choose another name, or change that one.",
				     "There is already a template \"%s\"", saved->name),
			"name");
	TRY(database_query_integer(database, "SELECT count(*) FROM templates", NULL, &count));
	if (!saved->id && count >= TEMPLATE_LIMIT)
		return error_create(ERROR_CONFLICT, "Delete one.",
				    "There are already %d templates, which is the limit",
				    TEMPLATE_LIMIT);
	return NULL;
}

static struct error *write_template(struct catalog *catalog, struct task_template *saved)
{
	static const char insertion[] =
		"INSERT INTO templates (name, folded_name, changed_at, changed_by, project_id,"
		" node_ids, spec, owner_id) VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?, ?)";
	static const char update[] =
		"UPDATE templates SET name = ?, folded_name = ?, changed_at = ?, changed_by = ?,"
		" project_id = nullif(?, 0), node_ids = ?, spec = ? WHERE id = ?";
	AUTO_FREE char *folded = catalog_fold_case(catalog, saved->name);
	AUTO_JSON json_t *spec = task_spec_to_json(&saved->spec, SPEC_WHOLE);
	AUTO_FREE char *spec_text = json_dumps(spec, JSON_COMPACT);
	AUTO_FREE char *node_ids = id_list_to_json_text(&saved->nodes);
	int64_t project_id = 0;

	TRY(check_fits(catalog->database, saved, folded));
	TRY(projects_ensure(catalog, saved->project_name, saved->owner_id, &project_id));
	TRY(database_run(catalog->database, saved->id ? update : insertion,
			 SQL_VALUES(sql_text(saved->name), sql_text(folded),
				    sql_integer(clock_unix_ms()), sql_text(saved->changed_by),
				    sql_integer(project_id), sql_text(node_ids),
				    sql_text(spec_text),
				    sql_integer(saved->id ? saved->id : saved->owner_id))));
	if (!saved->id)
		saved->id = sqlite3_last_insert_rowid(catalog->database);
	return NULL;
}

struct error *catalog_save_template(struct catalog *catalog, struct task_template *saved)
{
	CATALOG_SCOPE(catalog);

	TRY(database_execute(catalog->database, "BEGIN IMMEDIATE"));
	return database_conclude(catalog->database, write_template(catalog, saved));
}

struct error *catalog_remove_template(struct catalog *catalog, int64_t id)
{
	CATALOG_SCOPE(catalog);

	return database_run(catalog->database, "DELETE FROM templates WHERE id = ?",
			    SQL_VALUES(sql_integer(id)));
}
