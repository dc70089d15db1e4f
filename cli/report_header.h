/* The lines that open a text report: what was run, how it was sampled, and how well. */
#pragma once

#include "core/base/json.h"

/* `summary` is from query_summary(). */
void report_print_header(const json_t *summary);

/* Only the part about the run, without the metric's total. */
void report_print_run(const json_t *summary, bool is_selection);

/* NULL unless samples are left out. */
char *report_selected_part(const json_t *summary);
