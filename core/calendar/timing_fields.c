/* Reading a timing from API fields. */
#include <math.h>

#include "core/base/quantity.h"
#include "core/calendar/date_text.h"
#include "core/calendar/timing.h"

#define SHAPES_REMEDY                                                                              \
	"Send {\"at\": \"2031-03-09 14:30\"}, {\"time\": \"03:00\"} or {\"every_minutes\": 30}."
#define DATE_REMEDY "Give a date and time such as 2031-03-09 14:30, or Unix milliseconds."

/* Someone who picks the present minute means now. */
#define PAST_GRACE_MS (2 * MS_PER_MINUTE)
#define HORIZON_MS (3660 * MS_PER_DAY)

enum {
	LONGEST_INTERVAL_MINUTES = 31 * 24 * 60
};

static const char *const field_names[] = {"kind", "at", "time", "every_minutes", "time_zone"};

static const struct quantity_unit minute_units[] = {
	{"", 1},      {"m", 1},	     {"min", 1},  {"minute", 1}, {"minutes", 1}, {"h", 60},
	{"hour", 60}, {"hours", 60}, {"d", 1440}, {"day", 1440}, {"days", 1440}, {NULL, 0},
};

static struct error *invalid(const char *field, const char *message, const char *remedy)
{
	return error_with_field(error_create(ERROR_INVALID, remedy, "%s", message), field);
}

/* Null and blank text count as absent. */
static const json_t *given(const json_t *fields, const char *name)
{
	const json_t *value = json_object_get(fields, name);
	AUTO_FREE char *text = json_is_string(value) ? text_trim(json_string_value(value)) : NULL;

	return json_is_null(value) || text_equals(text, "") ? NULL : value;
}

static struct error *check_names(const json_t *fields)
{
	const char *name;
	json_t *value;

	if (!json_is_object(fields))
		return invalid("schedule", "A schedule must be a JSON object", SHAPES_REMEDY);
	json_object_foreach((json_t *)fields, name, value) {
		if (text_index(name, field_names, ARRAY_LENGTH(field_names)) < 0)
			return error_with_field(error_create(ERROR_INVALID, SHAPES_REMEDY,
							     "A schedule has no field \"%.80s\"",
							     name),
						name);
	}
	return NULL;
}

static struct error *choose_kind(const struct timing *timing, const json_t *fields,
				 enum timing_kind *kind)
{
	bool is_new = !timing->time_zone;
	int named = text_index(json_get_text(fields, "kind"), timing_kind_names, TIMING_KIND_COUNT);

	if (named >= 0)
		*kind = (enum timing_kind)named;
	else if (given(fields, "kind"))
		return invalid("kind", "There is no such kind of schedule",
			       "Choose one of: once, daily, interval.");
	else if (given(fields, "every_minutes"))
		*kind = TIMING_INTERVAL;
	else if (given(fields, "time"))
		*kind = TIMING_DAILY;
	else if (given(fields, "at") && (is_new || timing->kind == TIMING_DAILY))
		*kind = TIMING_ONCE;
	else if (is_new)
		return invalid("schedule", "The schedule does not say when", SHAPES_REMEDY);
	else
		*kind = timing->kind;
	return NULL;
}

static struct error *check_fields_fit(const json_t *fields, enum timing_kind kind)
{
	const char *stray = NULL;

	if (kind != TIMING_DAILY && given(fields, "time"))
		stray = "time";
	else if (kind != TIMING_INTERVAL && given(fields, "every_minutes"))
		stray = "every_minutes";
	else if (kind == TIMING_DAILY && given(fields, "at"))
		stray = "at";
	if (!stray)
		return NULL;
	return error_with_field(error_create(ERROR_INVALID, SHAPES_REMEDY,
					     "A schedule of the kind \"%s\" takes no \"%s\"",
					     timing_kind_names[kind], stray),
				stray);
}

static struct error *set_zone(struct timing *timing, const json_t *value, struct time_zone **zone)
{
	if (value && !json_is_string(value))
		return error_create(ERROR_INVALID, "Send a name such as Europe/Berlin.",
				    "The time zone has the wrong JSON type");
	if (value)
		text_replace(&timing->time_zone, text_trim(json_string_value(value)));
	else if (!timing->time_zone)
		timing->time_zone = time_zone_system_name();
	TRY(time_zone_load(timing->time_zone, zone));
	text_replace(&timing->time_zone, text_copy(time_zone_name(*zone)));
	return NULL;
}

static struct error *set_time_of_day(struct timing *timing, const json_t *value)
{
	if (json_is_string(value) &&
	    time_of_day_parse(json_string_value(value), &timing->time_of_day_s))
		return NULL;
	return invalid("time", "A daily schedule needs a time of day",
		       "Give one from 00:00 to 23:59, such as 03:00.");
}

static struct error *set_interval(struct timing *timing, const json_t *value, int64_t now,
				  enum interval_start start)
{
	double minutes = json_number_value(value);

	if (json_is_string(value) &&
	    !quantity_parse(json_string_value(value), minute_units, &minutes))
		minutes = 0;
	if (minutes < 1 || minutes > LONGEST_INTERVAL_MINUTES || minutes != floor(minutes))
		return invalid("every_minutes",
			       "An interval is a whole number of minutes, from 1 to 31 days' worth",
			       "Give one such as 30, or 6h.");
	if (timing->every_minutes != (int64_t)minutes)
		timing->at =
			now +
			(start == INTERVAL_STARTS_LATER ? (int64_t)minutes * MS_PER_MINUTE : 1);
	timing->every_minutes = (int64_t)minutes;
	return NULL;
}

/* `old_at` is sent back by those who change something else, and may have passed by now. */
static struct error *set_at(struct timing *timing, const json_t *value,
			    const struct time_zone *zone, int64_t now, int64_t old_at)
{
	int64_t at = json_integer_value(value);

	if (!json_is_integer(value) &&
	    (!json_is_string(value) || !date_time_parse(json_string_value(value), zone, &at)))
		return invalid("at", "The schedule needs a date with a time of day", DATE_REMEDY);
	if (at > now + HORIZON_MS)
		return invalid("at", "That time is more than ten years away", DATE_REMEDY);
	timing->at = at;
	if (at > now || (old_at && at == old_at))
		return NULL;
	if (at >= now - PAST_GRACE_MS) {
		timing->at = now + 1;
		return NULL;
	}
	/* An interval that started in the past takes its beat from then. */
	if (timing->kind == TIMING_INTERVAL && at >= now - HORIZON_MS)
		return NULL;
	return error_with_remedy(
		invalid("at", "That time has passed", NULL),
		"Give a later one. A date is read in %s, and a number as Unix milliseconds.",
		timing->time_zone);
}

struct error *timing_apply_json(struct timing *timing, const json_t *fields, int64_t now,
				enum interval_start start)
{
	AUTO(time_zone) struct time_zone *zone = NULL;
	enum timing_kind kind = TIMING_ONCE;

	TRY(check_names(fields));
	TRY(choose_kind(timing, fields, &kind));
	TRY(check_fields_fit(fields, kind));

	bool is_fresh = !timing->time_zone || kind != timing->kind;
	int64_t old_at = is_fresh ? 0 : timing->at;

	if (is_fresh)
		*timing = (struct timing){.kind = kind, .time_zone = timing->time_zone};
	TRY(error_with_field(set_zone(timing, given(fields, "time_zone"), &zone), "time_zone"));
	if (kind == TIMING_DAILY && (is_fresh || given(fields, "time")))
		TRY(set_time_of_day(timing, given(fields, "time")));
	if (kind == TIMING_INTERVAL && (is_fresh || given(fields, "every_minutes")))
		TRY(set_interval(timing, given(fields, "every_minutes"), now, start));
	if (given(fields, "at") || (kind == TIMING_ONCE && is_fresh))
		TRY(set_at(timing, given(fields, "at"), zone, now, old_at));
	return NULL;
}
