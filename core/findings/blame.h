/* Which of the user's lines cause a cost that lies in a library or in the kernel. */
#pragma once

#include "core/findings/finding.h"

enum {
	BLAME_SITE_LIMIT = 3
};

struct blamed_site {
	struct place place;
	struct amount cost;
};

struct blame {
	struct amount total;
	struct blamed_site sites[BLAME_SITE_LIMIT]; /* the costliest first */
	size_t site_count;
};

/*
 * A stack's site is its innermost frame of the user's own, before any routine with an activity.
 * Failing that, it is the innermost outside the runtime. `weights` has an amount for each stack.
 */
struct blame blame_stacks(const struct survey *survey, const struct amount *weights,
			  struct activity_choice choice);

/* Sites come by falling cost. One that is too small, or one too many, is left out. */
void blame_add_site(struct blame *blame, struct blamed_site site);

/* The same as blame_stacks, for CPU time. */
static inline struct blame blame_cpu_time(const struct survey *survey,
					  struct activity_choice choice)
{
	return blame_stacks(survey, survey->cpu->stacks, choice);
}

/*
 * Makes the finding's sentence of a claim and the first site, sets its place, and lists the sites
 * as evidence. Without a site, it says why there is none.
 */
void blame_conclude(const struct blame *blame, const struct survey *survey, const char *claim,
		    struct finding *finding);

/* Adds as evidence: "620 ms of 1.00 s of CPU time is `where` (620 samples)." */
void finding_add_cost(struct finding *finding, const struct survey *survey, struct amount cost,
		      const char *where);

/* "parse (app.c:41)". The caller frees it. */
char *place_text(const struct profile *profile, struct place place);

/* For a blame that is only a hint: sets its first site as the place, and says `why` it is likely.
 */
void blame_suggest(const struct blame *blame, const struct survey *survey, const char *why,
		   struct finding *finding);
