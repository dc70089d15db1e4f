/* The POSIX TZ string that ends a zone's file, and rules the years after its last transition. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* When clocks change each year, by the wall time before the change. */
struct yearly_change {
	char form; /* 'M': month, week, weekday; 'J': a day from 1, never 29 February; 'N': from 0
		    */
	int month;
	int week; /* 5 is the last */
	int day;
	int64_t time_s; /* may be negative, or past a day */
};

struct zone_rule {
	int64_t standard_offset_s; /* east of UTC */
	bool has_summer;
	int64_t summer_offset_s;
	struct yearly_change start;
	struct yearly_change end;
};

/* Reads text such as "CET-1CEST,M3.5.0,M10.5.0/3". */
bool zone_rule_parse(const char *text, struct zone_rule *out);

int64_t zone_rule_offset_s(const struct zone_rule *rule, int64_t instant);
