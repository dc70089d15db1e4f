#include "core/calendar/zone_rule.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/calendar/time_zone.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum {
	HOUR_S = 3600,
	FIRST_OF_MARCH = 60 /* as a day of a common year */
};

static bool skip(const char **text, char expected)
{
	if (**text != expected)
		return false;
	++*text;
	return true;
}

static bool read_number(const char **text, int minimum, int maximum, int *out)
{
	size_t length = strspn(*text, "0123456789");

	if (length < 1 || length > 3)
		return false;
	*out = (int)strtol(*text, NULL, 10);
	*text += length;
	return *out >= minimum && *out <= maximum;
}

static bool skip_abbreviation(const char **text)
{
	bool is_bracketed = skip(text, '<');
	size_t length = is_bracketed ? strcspn(*text, ">") : strspn(*text, LETTERS);

	*text += length;
	return length > 0 && (!is_bracketed || skip(text, '>'));
}

/* [+-]hours[:minutes[:seconds]] */
static bool read_duration(const char **text, int64_t *out)
{
	bool is_negative = !skip(text, '+') && skip(text, '-');
	int hours = 0;
	int minutes = 0;
	int seconds = 0;

	if (!read_number(text, 0, 167, &hours) ||
	    (skip(text, ':') && !read_number(text, 0, 59, &minutes)) ||
	    (skip(text, ':') && !read_number(text, 0, 59, &seconds)))
		return false;
	*out = (int64_t)(hours * HOUR_S + minutes * 60 + seconds) * (is_negative ? -1 : 1);
	return true;
}

/* POSIX counts offsets westward. */
static bool read_offset(const char **text, int64_t *out)
{
	if (!read_duration(text, out))
		return false;
	*out = -*out;
	return true;
}

static bool read_change_day(const char **text, struct yearly_change *change)
{
	if (skip(text, 'M')) {
		change->form = 'M';
		return read_number(text, 1, 12, &change->month) && skip(text, '.') &&
		       read_number(text, 1, 5, &change->week) && skip(text, '.') &&
		       read_number(text, 0, 6, &change->day);
	}
	change->form = skip(text, 'J') ? 'J' : 'N';
	return read_number(text, change->form == 'J', 365, &change->day);
}

static bool read_change(const char **text, struct yearly_change *change)
{
	change->time_s = 2L * HOUR_S;
	return skip(text, ',') && read_change_day(text, change) &&
	       (!skip(text, '/') || read_duration(text, &change->time_s));
}

bool zone_rule_parse(const char *text, struct zone_rule *out)
{
	*out = (struct zone_rule){0};
	if (!skip_abbreviation(&text) || !read_offset(&text, &out->standard_offset_s))
		return false;
	if (!text[0])
		return true;
	out->has_summer = true;
	out->summer_offset_s = out->standard_offset_s + HOUR_S;
	return skip_abbreviation(&text) &&
	       (text[0] == ',' || read_offset(&text, &out->summer_offset_s)) &&
	       read_change(&text, &out->start) && read_change(&text, &out->end) && !text[0];
}

/* `year` is counted as in struct tm. timegm() carries days that are out of range over. */
static int64_t wall_time_of(const struct yearly_change *change, int year)
{
	struct tm date = {.tm_year = year, .tm_mday = change->day + (change->form == 'N')};

	if (change->form == 'J' && change->day >= FIRST_OF_MARCH) {
		date.tm_mon = 2;
		date.tm_mday = change->day - FIRST_OF_MARCH + 1;
	} else if (change->form == 'M') {
		/* The last week is the seven days before the next month. */
		bool is_last = change->week == 5;

		date.tm_mon = change->month - !is_last;
		date.tm_mday = is_last ? -6 : change->week * 7 - 6;
		timegm(&date);
		date.tm_mday += (change->day - date.tm_wday + 7) % 7;
	}
	return timegm(&date) + change->time_s;
}

int64_t zone_rule_offset_s(const struct zone_rule *rule, int64_t instant)
{
	const time_t moment = instant;
	int64_t offset_s = rule->standard_offset_s;
	int64_t latest = INT64_MIN;
	struct tm date;

	if (!rule->has_summer || !gmtime_r(&moment, &date))
		return offset_s;
	/* The latest change decides. One of a neighbouring year can fall into this one. */
	for (int year = date.tm_year - 1; year <= date.tm_year + 1; year++) {
		int64_t start = wall_time_of(&rule->start, year) - rule->standard_offset_s;
		int64_t end = wall_time_of(&rule->end, year) - rule->summer_offset_s;

		if (start <= instant && start >= latest) {
			latest = start;
			offset_s = rule->summer_offset_s;
		}
		if (end <= instant && end > latest) {
			latest = end;
			offset_s = rule->standard_offset_s;
		}
	}
	return offset_s;
}
