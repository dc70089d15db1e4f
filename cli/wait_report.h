/* The tables of a wait run's report. */
#pragma once

#include <stdio.h>

#include "core/query/query.h"

/* Says how much idle time an answer left out or has, if there is any. The caller frees it. */
char *wait_report_idle_text(const json_t *answer);

/* Says on standard error how much was left out, if any. */
void wait_report_note_idle(const json_t *answer);

/* These print a part of the answer of query_waits(). */
void wait_report_print_reasons(const json_t *waits);
void wait_report_print_sites(const json_t *waits);
void wait_report_print_details(const json_t *waits);

/* The longest few call sites, in a line each. It prints nothing for a run without waits. */
struct error *wait_report_print_brief(FILE *stream, const struct profile *profile);
