/* A comparison's tables as cells of text, which are the same in a terminal and in Markdown. */
#pragma once

#include "cli/table.h"
#include "core/base/json.h"

/* A table has only its titles if there is nothing to show. */
struct text_table compare_table_differences(const json_t *comparison);
struct text_table compare_table_counters(const json_t *comparison);
struct text_table compare_table_functions(const json_t *comparison);

/* "5 executions, 4008 samples" for "baseline" or "candidate". The caller frees it. */
char *compare_run_size(const json_t *comparison, const char *side);

/* Of functions: "2 changed beyond noise, 1 new", or NULL if there is nothing to tell. The caller
 * frees it. */
char *compare_counts_text(const json_t *comparison);
