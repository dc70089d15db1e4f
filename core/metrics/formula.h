/*
 * The formula of a metric: numbers, events, `seconds`, + - * /, brackets, min(a, b) and max(a, b).
 * A name may hold dashes, dots and colons, so a minus sign needs a space before it.
 */
#pragma once

#include <math.h>

#include "core/profile/profile.h"

enum {
	FORMULA_LIMIT_BYTES = 1000,
	FORMULA_DEPTH_LIMIT = 16,
	FORMULA_EVENT_LIMIT = 12,
};

struct formula {
	struct text_list events; /* each once, as they first occur */
	bool uses_seconds;
	VECTOR(struct formula_step) steps;
};

/* Fills a zeroed formula, which the caller releases also after an error. */
struct error *formula_parse(const char *text, struct formula *formula);
void formula_deinit(struct formula *formula);
DEFINE_AUTO_DEINIT(formula)

/*
 * An event's count, or what a formula makes of some. `value` is NAN if there is none, which
 * json_quantity() writes as null. The source is then SOURCE_UNAVAILABLE, unless a divisor was zero.
 */
struct outcome {
	double value;
	enum value_source source;
	const char *note;  /* borrowed: why it has no value, or is estimated; may be NULL */
	const char *event; /* borrowed: the event that the note is about; may be NULL */
};

static inline struct outcome outcome_unavailable(const char *note)
{
	return (struct outcome){NAN, SOURCE_UNAVAILABLE, note};
}

/*
 * `counts` has one for each of the formula's events. `seconds` is NAN where it is not known. The
 * result has the worst source of the counts, and borrows from them and from the formula.
 */
struct outcome formula_evaluate(const struct formula *formula, const struct outcome *counts,
				double seconds);

/* The note as a sentence without its full stop, naming the event; or NULL. The caller frees it. */
char *outcome_reason(const struct outcome *outcome);

/* Sets "value", "state" (ok or unavailable), "source" and "note". */
void outcome_describe(json_t *json, const struct outcome *outcome);
