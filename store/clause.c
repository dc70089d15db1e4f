#include "store/clause.h"

#include <string.h>

void clause_deinit(struct clause *clause)
{
	buffer_deinit(&clause->sql);
	vector_deinit(&clause->values);
	text_list_deinit(&clause->texts);
}

void clause_append(struct clause *clause, const char *sql, struct sql_value value)
{
	buffer_append_text(&clause->sql, sql);
	for (const char *mark = sql; (mark = strchr(mark, '?')); mark++)
		VECTOR_PUSH(&clause->values, value);
}

void clause_add(struct clause *clause, const char *condition, struct sql_value value)
{
	buffer_append_text(&clause->sql, clause->sql.size ? " AND " : " WHERE ");
	clause_append(clause, condition, value);
}

char *clause_keep(struct clause *clause, char *owned)
{
	text_list_adopt(&clause->texts, owned);
	return owned;
}

const struct sql_value *clause_values(struct clause *clause)
{
	VECTOR_PUSH(&clause->values, (struct sql_value){0});
	clause->values.count--;
	return clause->values.items;
}
