/* A comparison's tables as cells of text, which are the same in a terminal and in Markdown. */
#pragma once

#include "cli/table.h"
#include "core/base/json.h"

/* A table has only its titles if there is nothing to show. */
struct text_table compare_table_differences(const json_t *comparison);
struct text_table compare_table_counters(const json_t *comparison);
struct text_table compare_table_metrics(const json_t *comparison);
struct text_table compare_table_functions(const json_t *comparison);
struct text_table compare_table_reasons(const json_t *comparison);
struct text_table compare_table_regions(const json_t *comparison);

/* By their totals, the rows that a caller has put in the comparison under this key. */
#define OWN_ROWS_KEY "own_rows"
struct text_table compare_table_own_functions(const json_t *comparison);

/* How much idle time a comparison of waits left out, or NULL. The caller frees it. */
char *compare_idle_text(const json_t *comparison);

/* "5 executions, 4008 samples" for "baseline" or "candidate". The caller frees it. */
char *compare_run_size(const json_t *comparison, const char *side);

/* Of functions: "2 changed beyond noise, 1 new", or NULL if there is nothing to tell. The caller
 * frees it. */
char *compare_counts_text(const json_t *comparison);
