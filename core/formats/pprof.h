/* pprof's profile.proto, as `go tool pprof` and many other viewers read it. */
#pragma once

#include <stdio.h>

#include "core/query/weighing.h"

/* Every metric of the selection, gzipped. The weighing's is the default. */
void pprof_write(const struct weighing *weighing, FILE *stream);

/*
 * pprof's values are whole, so fractions are written in a unit such as "count/1000". Gives our name
 * for a unit, which the caller frees, and what one of it is worth.
 */
char *pprof_read_unit(const char *unit, double *scale);

/* The comment that marks a metric which was not measured. The caller frees it. */
char *pprof_source_comment(const char *metric, enum value_source source);
