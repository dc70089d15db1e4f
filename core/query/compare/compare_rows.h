/* Searching and sorting a comparison's table of functions. */
#pragma once

#include "core/query/compare/compare.h"
#include "core/query/compare/compared_functions.h"

/* Sets "row_count", "counts" and "rows". An unknown `sort` or `only` is ERROR_INVALID. */
struct error *compare_rows_set(json_t *json, const struct compared_functions *functions,
			       const struct compare_request *request);
