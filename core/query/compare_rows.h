/* A comparison's table of functions. */
#pragma once

#include "core/query/compare.h"
#include "core/query/fairness.h"

/*
 * Sets "row_count", "counts" and "rows", and adds to the trial's notes. An unknown `sort` or `only`
 * is ERROR_INVALID.
 */
struct error *compare_rows_set(json_t *json, struct trial *trial,
			       const struct compare_request *request);
