#include "core/calendar/timing.h"

#include <inttypes.h>
#include <time.h>

const char *const timing_kind_names[TIMING_KIND_COUNT] = {"once", "daily", "interval"};

void timing_deinit(struct timing *timing)
{
	free(timing->time_zone);
	*timing = (struct timing){0};
}

static struct error *next_daily(const struct timing *timing, int64_t now, int64_t *out)
{
	AUTO(time_zone) struct time_zone *zone = NULL;

	TRY(time_zone_load(timing->time_zone, &zone));
	/* The zone's date is within a day of UTC's, and a gap can push a turn into the next day. */
	for (int64_t day = now / MS_PER_DAY - 2;; day++) {
		*out = time_zone_instant(zone, day * SECONDS_PER_DAY + timing->time_of_day_s) *
		       1000;
		if (*out > now)
			return NULL;
	}
}

struct error *timing_next(const struct timing *timing, int64_t now, int64_t *out)
{
	int64_t period_ms = timing->every_minutes * MS_PER_MINUTE;

	if (timing->kind == TIMING_DAILY)
		return next_daily(timing, now, out);
	if (timing->at > now)
		*out = timing->at;
	else if (timing->kind == TIMING_INTERVAL && period_ms > 0)
		*out = timing->at + ((now - timing->at) / period_ms + 1) * period_ms;
	else
		*out = 0;
	return NULL;
}

void timing_rewind(struct timing *timing, int64_t now)
{
	int64_t period_ms = timing->every_minutes * MS_PER_MINUTE;

	if (timing->kind == TIMING_INTERVAL && period_ms > 0 && timing->at > now)
		timing->at -= ((timing->at - now) / period_ms + 1) * period_ms;
}

static char *format_time_of_day(int64_t time_s)
{
	AUTO(buffer) struct buffer text = {0};

	buffer_format(&text, "%02d:%02d", (int)(time_s / 3600), (int)(time_s / 60 % 60));
	if (time_s % 60)
		buffer_format(&text, ":%02d", (int)(time_s % 60));
	return buffer_take(&text);
}

char *timing_describe(const struct timing *timing)
{
	AUTO_FREE char *time = format_time_of_day(timing->time_of_day_s);
	const time_t at = timing->at / 1000;
	char date[sizeof("2031-03-09 14:30:00 UTC")] = "";
	struct tm parts;

	if (timing->kind == TIMING_DAILY)
		return text_format("daily at %s %s", time, timing->time_zone);
	if (timing->kind == TIMING_INTERVAL)
		return text_format("every %" PRId64 " min", timing->every_minutes);
	if (gmtime_r(&at, &parts))
		strftime(date, sizeof(date), "%F %T UTC", &parts);
	return text_format("once at %s", date);
}

json_t *timing_to_json(const struct timing *timing)
{
	bool is_daily = timing->kind == TIMING_DAILY;
	bool is_interval = timing->kind == TIMING_INTERVAL;
	AUTO_FREE char *time = format_time_of_day(timing->time_of_day_s);
	json_t *json = json_object();

	json_set_text(json, "kind", timing_kind_names[timing->kind]);
	json_object_set_new(json, "at", is_daily ? json_null() : json_integer(timing->at));
	json_set_text(json, "time", is_daily ? time : NULL);
	json_object_set_new(json, "every_minutes",
			    is_interval ? json_integer(timing->every_minutes) : json_null());
	json_set_text(json, "time_zone", timing->time_zone);
	return json;
}
