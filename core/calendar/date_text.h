/* Times and dates as people and scripts write them. */
#pragma once

#include <stdbool.h>

#include "core/calendar/time_zone.h"

/* "3:00", "03:00:15" or "3 pm", as seconds since midnight. */
bool time_of_day_parse(const char *typed, int64_t *time_s);

/*
 * "2031-03-09 14:30", any date and time of RFC 3339, or Unix milliseconds. Without "Z" or an
 * offset, a date is by the clocks of `zone`.
 */
bool date_time_parse(const char *typed, const struct time_zone *zone, int64_t *unix_ms);
