/* The rows of a report, under each grouping. */
#pragma once

#include "core/query/tally.h"

struct grouping;
extern const struct grouping by_function;

/* NULL and "" find the grouping by function. */
struct error *grouping_find(const char *name, const struct grouping **out);

/* Rows by falling self, at most `limit` unless that is zero. *row_count is before the limit. */
json_t *rows_to_json(const struct weighing *weighing, const struct grouping *grouping, size_t limit,
		     size_t *row_count);

/* One function's row, whether or not it has samples. */
json_t *function_row_to_json(const struct weighing *weighing, uint32_t function);
