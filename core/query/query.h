/*
 * Questions about a profile, answered as the JSON of docs/results.md.
 *
 * A query only reads its profile, so any number of threads may ask at once. The profile is valid
 * (see profile_validate), but may be empty, still growing, or from another tool. The caller owns
 * *out. In a request, zero, NULL and "" mean the default. Errors name the field at fault.
 */
#pragma once

#include "core/query/selection.h"

struct report_request {
	struct selection selection;
	const char *by; /* a grouping's name; "function" by default */
	size_t limit;	/* the most rows to give; all by default */
	const char *search;
	const char *sort;
	const char *own;     /* a switch: only the program's own functions */
	const char *brief;   /* a switch: leaves out what describes the whole run */
	const char *columns; /* see column_choice.h */
};

/* An unknown metric or grouping is ERROR_INVALID. */
struct error *query_report(const struct profile *profile, const struct report_request *request,
			   json_t **out);

struct summary_request {
	struct selection selection;
};

struct error *query_summary(const struct profile *profile, const struct summary_request *request,
			    json_t **out);

/* Which part of a call tree to give. */
struct tree_shape {
	const char *inverted;
	const char *path;
	const char *search;
	const char *toward; /* a function, or "search": only the ways to it are given */
	size_t depth;
	size_t limit;
};

struct tree_request {
	struct selection selection;
	struct tree_shape shape;
};

struct error *query_tree(const struct profile *profile, const struct tree_request *request,
			 json_t **out);

struct calls_request {
	struct selection selection;
	uint32_t function;
	size_t limit; /* of callers and of callees; all by default */
};

struct error *query_calls(const struct profile *profile, const struct calls_request *request,
			  json_t **out);

struct timeline_request {
	struct selection selection;
	const char *function; /* to mark */
	size_t buckets;
	size_t limit; /* of threads */
};

struct error *query_timeline(const struct profile *profile, const struct timeline_request *request,
			     json_t **out);

struct source_request {
	struct selection selection;
	uint32_t function;   /* a report row's function_id; ERROR_NOT_FOUND if there is none such */
	const char *columns; /* as in a report */
};

struct error *query_source(const struct profile *profile, const struct source_request *request,
			   json_t **out);

struct waits_request {
	struct selection selection;
	size_t limit; /* of each list */
};

struct error *query_waits(const struct profile *profile, const struct waits_request *request,
			  json_t **out);
