/*
 * A conclusion drawn from a whole run, with its evidence, its place and what to try. A rule is a
 * function that reads a survey of the run, and adds what it finds. See docs/findings.md.
 */
#pragma once

#include "core/findings/survey.h"

/* It owns its JSON and its text, except what is const, which is static. */
struct finding {
	const char *kind;
	bool is_verdict; /* says what kind of problem the run has, and so comes first */
	char *title;	 /* a few words */
	char *text;	 /* one sentence that stands by itself */
	double share;	 /* of the time that the text speaks of; NAN if there is no such thing */
	struct text_list evidence;
	char *advice; /* what to try, or NULL */

	struct place place;
	const char *view;	   /* the tab that shows it, or NULL */
	json_t *parameters;	   /* of that view, as its URL has them; may be NULL */
	const char *next_analysis; /* the one that would tell more, or NULL */
	json_t *details;	   /* members that only this kind has; may be NULL */
};

struct findings {
	VECTOR(struct finding) list;
};

void findings_deinit(struct findings *findings);
DEFINE_AUTO_DEINIT(findings)

/* A rule stays silent when the run cannot tell. It must survive any valid profile. */
typedef void finding_rule(const struct survey *survey, struct findings *findings);

/* Adds one without a place. The pointer holds until the next is added. */
struct finding *finding_add(struct findings *findings, const char *kind, const char *title,
			    double share);

/* Adds a sentence of evidence. */
void finding_add_evidence(struct finding *finding, const char *format, ...) PRINTF_LIKE(2, 3);

/* "once", or "1.20 k times". The caller frees it. */
char *finding_format_times(double count);

/* Sets the place, and links to its line, or to its function if the line is not known. */
void finding_set_place(struct finding *finding, const struct profile *profile, struct place place);

/* Sets a parameter of the link, such as "metric" or "threads". */
void finding_set_parameter(struct finding *finding, const char *name, const char *value);

json_t *finding_to_json(const struct finding *finding, const struct profile *profile);

/*
 * Sets a report's "triage" and its "findings": the verdict, then the others by falling share. They
 * are of the whole run, whatever the weighing selects; its sums are used again if they fit.
 */
void findings_set_json(json_t *answer, const struct weighing *weighing);
