/* Values as people read them. Callers free the results. */
#pragma once

/* About three digits with a fitting prefix: "1.20 s", "35.0 MiB", "4.10 G" for a count. */
char *units_format(double value, const char *unit);

/* A share from 0 to 1: "4.2%", "97%". */
char *units_format_share(double share);
