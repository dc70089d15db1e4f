/* The table of a text report. */
#pragma once

#include "core/base/json.h"

/* `report` is from query_report(), with the grouping `by`. */
void report_print_rows(const json_t *report, const char *by);
