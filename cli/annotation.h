/* Source and assembly with their costs, for a terminal. */
#pragma once

#include "core/base/json.h"

/*
 * Prints the answers of query_source() and, unless it is NULL, query_assembly(). Problems go to
 * standard error. `executions` is how many the costs add up. Unless `is_whole`, what is far from
 * any cost is left out.
 */
void annotation_print(const json_t *source, const json_t *assembly, size_t executions,
		      bool is_whole);
