/*
 * Questions about a profile, answered as the JSON of "Results" in docs/api.md.
 *
 * A query only reads its profile, so any number of threads may ask at once. The profile is valid
 * (see profile_validate), but may be empty, still growing, or from another tool. The caller owns
 * *out. In a request, zero, NULL and "" mean the default. Errors name the field at fault.
 */
#pragma once

#include "core/profile/profile.h"

/* Which samples a query weighs. */
struct selection {
	const char *metric; /* the profile's first by default */
};

struct report_request {
	struct selection selection;
	const char *by; /* "function" (the default), "line", "module" or "thread" */
	size_t limit;	/* the most rows to give; all by default */
};

/* An unknown metric or grouping is ERROR_INVALID. */
struct error *query_report(const struct profile *profile, const struct report_request *request,
			   json_t **out);

struct summary_request {
	struct selection selection;
};

struct error *query_summary(const struct profile *profile, const struct summary_request *request,
			    json_t **out);

struct source_request {
	struct selection selection;
	uint32_t function; /* a report row's function_id; ERROR_NOT_FOUND if there is none such */
};

struct error *query_source(const struct profile *profile, const struct source_request *request,
			   json_t **out);
