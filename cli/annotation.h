/* Source and assembly with their costs, for a terminal. */
#pragma once

#include "core/base/json.h"

/*
 * Prints the answers of query_source() and, unless it is NULL, query_assembly(). Problems go to
 * standard error. Unless `is_whole`, what is far from any cost is left out.
 */
void annotation_print(const json_t *source, const json_t *assembly, bool is_whole);
