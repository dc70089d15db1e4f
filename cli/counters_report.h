/* Counted and simulated events, and their metrics, as text. */
#pragma once

#include <stdio.h>

#include "cli/table.h"
#include "core/base/json.h"

/* These take a report's "counted". The first is a part of its header. */
void counters_report_print_header(const json_t *counted);
void counters_report_print(const json_t *counted);
void counters_report_print_threads(const json_t *counted);

/* A few lines for the end of a recording. `counted` may be NULL. */
void counters_report_print_brief(FILE *stream, const json_t *counted);
