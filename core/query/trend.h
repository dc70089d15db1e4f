/* One figure across many runs, from their figures_digest(). */
#pragma once

#include "core/query/compare/pairing.h"

struct trend_run {
	const json_t *digest; /* NULL if there is none */
	const char *obstacle; /* why it has no figure whatever its digest says, or NULL */
	double work_count;    /* in each execution; 0 if not known */
	bool work_is_own;     /* it was counted for this run, and so holds if that was cut short */
};

struct trend_request {
	const char *metric; /* the first of the latest run that has any, by default */
	const char *scale;  /* "execution" (the default), "second" or "work" */
};

/*
 * {"metric", "metrics", "scale", "confidence", "points"}, with a point for each run, in their
 * order, which is oldest first; see docs/api.md.
 */
struct error *query_trend(const struct trend_run *runs, size_t count,
			  const struct trend_request *request, json_t **out);
