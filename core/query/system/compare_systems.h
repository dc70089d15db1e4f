/* What a comparison of two system runs has besides the usual members. See docs/system.md. */
#pragma once

#include "core/query/compare/compare.h"

/*
 * Adds "system" to a comparison without its rows, and the configuration to its "differences".
 * Unless the request names a measure, it also replaces the verdict and the gate.
 */
void system_comparison_set(json_t *comparison, const struct profile *const profiles[SIDE_COUNT],
			   const struct compare_request *request);

/* Cuts the processes of such a comparison to the request's search and limit. */
void system_comparison_choose_rows(json_t *comparison, const struct compare_request *request);

/* {"row_count", "rows"}: processes of one name together, by largest change in CPU use. */
json_t *compared_processes_to_json(const struct profile *const profiles[SIDE_COUNT]);
