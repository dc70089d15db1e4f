#include "core/calendar/date_text.h"

#include <string.h>
#include <strings.h>
#include <time.h>

#include "core/base/text.h"

#define SPACES " \t"

static bool skip_one_of(const char **text, const char *characters)
{
	if (!**text || !strchr(characters, **text))
		return false;
	++*text;
	return true;
}

static bool read_digits(const char **text, size_t fewest, size_t most, int *out)
{
	size_t count = 0;

	for (*out = 0; count < most && **text >= '0' && **text <= '9'; count++)
		*out = *out * 10 + *(*text)++ - '0';
	return count >= fewest;
}

/* Takes "am" or "pm" into account if it follows. */
static bool read_half_of_day(const char **text, int *hours, bool *is_given)
{
	const char *next = *text + strspn(*text, SPACES);
	bool is_afternoon = strncasecmp(next, "pm", 2) == 0;

	*is_given = is_afternoon || strncasecmp(next, "am", 2) == 0;
	if (!*is_given)
		return *hours <= 23;
	if (*hours < 1 || *hours > 12)
		return false;
	*hours = *hours % 12 + (is_afternoon ? 12 : 0);
	*text = next + 2;
	return true;
}

static bool read_time(const char **text, int64_t *time_s)
{
	int hours = 0;
	int minutes = 0;
	int seconds = 0;
	bool has_half = false;

	if (!read_digits(text, 1, 2, &hours))
		return false;

	bool has_minutes = skip_one_of(text, ":");

	if ((has_minutes && !read_digits(text, 2, 2, &minutes)) ||
	    (skip_one_of(text, ":") && !read_digits(text, 2, 2, &seconds)) ||
	    !read_half_of_day(text, &hours, &has_half))
		return false;
	*time_s = hours * 3600 + minutes * 60 + seconds;
	return (has_minutes || has_half) && minutes <= 59 && seconds <= 59;
}

bool time_of_day_parse(const char *typed, int64_t *time_s)
{
	AUTO_FREE char *plain = text_plain_digits(typed);
	const char *text = plain;

	return read_time(&text, time_s) && !text[0];
}

static bool read_date(const char **text, int64_t *midnight)
{
	int year = 0;
	int month = 0;
	int day = 0;

	if (!read_digits(text, 4, 4, &year) || !skip_one_of(text, "-") ||
	    !read_digits(text, 1, 2, &month) || !skip_one_of(text, "-") ||
	    !read_digits(text, 1, 2, &day))
		return false;

	struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};

	/* timegm() would turn 30 February into a day of March. */
	*midnight = timegm(&date);
	return date.tm_mon == month - 1 && date.tm_mday == day;
}

static int64_t read_milliseconds(const char **text)
{
	int64_t milliseconds = 0;

	if (!skip_one_of(text, ".,"))
		return 0;
	for (int64_t weight = 100; **text >= '0' && **text <= '9'; weight /= 10)
		milliseconds += weight * (*(*text)++ - '0');
	return milliseconds;
}

static bool read_offset(const char **text, int64_t *offset_s)
{
	int sign = **text == '-' ? -1 : 1;
	int hours = 0;
	int minutes = 0;

	*offset_s = 0;
	if (skip_one_of(text, "Zz"))
		return true;
	if (!skip_one_of(text, "+-") || !read_digits(text, 2, 2, &hours))
		return false;
	if ((skip_one_of(text, ":") || **text) && !read_digits(text, 2, 2, &minutes))
		return false;
	*offset_s = (int64_t)sign * (hours * 3600 + minutes * 60);
	return hours <= 23 && minutes <= 59;
}

bool date_time_parse(const char *typed, const struct time_zone *zone, int64_t *unix_ms)
{
	AUTO_FREE char *plain = text_plain_digits(typed);
	const char *text = plain;
	int64_t midnight = 0;
	int64_t time_s = 0;
	int64_t offset_s = 0;

	if (text[0] && !text[strspn(text, "0123456789")]) {
		*unix_ms = strtoll(text, NULL, 10);
		return true;
	}
	if (!read_date(&text, &midnight) || !skip_one_of(&text, "Tt "))
		return false;
	text += strspn(text, SPACES);
	if (!read_time(&text, &time_s))
		return false;
	*unix_ms = read_milliseconds(&text);
	text += strspn(text, SPACES);
	if (!text[0]) {
		*unix_ms += time_zone_instant(zone, midnight + time_s) * 1000;
		return true;
	}
	if (!read_offset(&text, &offset_s))
		return false;
	*unix_ms += (midnight + time_s - offset_s) * 1000;
	return !text[0];
}
