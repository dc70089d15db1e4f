/* When a schedule's turns come. Dates are Unix milliseconds. */
#pragma once

#include "core/base/json.h"
#include "core/calendar/time_zone.h"

#define MS_PER_MINUTE 60000LL

enum timing_kind {
	TIMING_ONCE,
	TIMING_DAILY,
	TIMING_INTERVAL,
	TIMING_KIND_COUNT
};

extern const char *const timing_kind_names[TIMING_KIND_COUNT];

struct timing {
	enum timing_kind kind;
	int64_t at;	       /* the only turn, or an interval's first */
	int64_t time_of_day_s; /* of a daily one, by the zone's clocks */
	int64_t every_minutes;
	char *time_zone;
};

void timing_deinit(struct timing *timing);
DEFINE_AUTO_DEINIT(timing)

/* The first turn after `now`, or zero if there is none. It fails if the zone cannot be loaded. */
struct error *timing_next(const struct timing *timing, int64_t now, int64_t *out);

/* For a clock that was set back before an interval's first turn: keeps the beat, but starts now. */
void timing_rewind(struct timing *timing, int64_t now);

/* When an interval that is new or changed has its first turn, unless "at" says. */
enum interval_start {
	INTERVAL_STARTS_AT_ONCE,
	INTERVAL_STARTS_LATER /* by one interval */
};

/*
 * Applies the API fields that are given to a timing, which is all zeros if it is new. Errors name
 * the field at fault. A turn that is meant for now comes just after `now`.
 */
struct error *timing_apply_json(struct timing *timing, const json_t *fields, int64_t now,
				enum interval_start start);

/* In a few words. The caller frees it. */
char *timing_describe(const struct timing *timing);

/* {"kind", "at", "time", "every_minutes", "time_zone"}; null where the kind has no use for one. */
json_t *timing_to_json(const struct timing *timing);
