/* A WHERE clause that is put together from constant conditions, with the values to bind. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "store/database.h"

/* All zeros lets every row through. */
struct clause {
	struct buffer sql;
	VECTOR(struct sql_value) values;
	struct text_list texts; /* that `values` borrow */
};

void clause_deinit(struct clause *clause);
DEFINE_AUTO_DEINIT(clause)

/* Adds a condition that must hold too. Each `?` in it gets the value. */
void clause_add(struct clause *clause, const char *condition, struct sql_value value);

/* Adds what follows the conditions, such as " LIMIT ?". */
void clause_append(struct clause *clause, const char *sql, struct sql_value value);

/* Keeps a text for as long as the clause, and returns it. */
char *clause_keep(struct clause *clause, char *owned);

/* For database_prepare(), until the clause changes. */
const struct sql_value *clause_values(struct clause *clause);
