/* A system run as text. */
#pragma once

#include "cli/table.h"
#include "core/base/json.h"

enum {
	SYSTEM_DEVICE_ROWS = 16 /* a longer list is cut */
};

/* All of `perfboard report` but its warnings, from a report and a summary. */
void system_report_print(const json_t *report, const json_t *summary);

/* Its part that has the "configuration_tables". */
void system_configuration_print(const json_t *tables);

/* What `perfboard record` says on standard error, once it has written that file. */
struct error *system_report_print_outcome(const char *path);

/* Tables of a comparison, as in compare_tables.h. They are empty unless it is of system runs. */
struct text_table system_table_figures(const json_t *comparison);
struct text_table system_table_processes(const json_t *comparison);
