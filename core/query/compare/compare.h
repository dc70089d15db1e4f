/* Two runs side by side, as the JSON of docs/comparing.md. The rules of query.h hold here too. */
#pragma once

#include "core/query/compare/pairing.h"

struct compare_request {
	struct pairing_request pairing;
	const char *search; /* keeps rows with these words in their function, module or file */
	const char *only;   /* keeps rows that are "significant", "new" or "vanished" */
	const char *sort;   /* "-change" by default */
	size_t limit;	    /* the most rows to give; all by default */
	bool only_own;	    /* in a comparison of waits, keeps the program's own functions */
	bool has_id;
	uint32_t id; /* if `has_id`, the one row to keep */
	bool has_gate;
	double fail_above_percent; /* if `has_gate`, the slowdown that is allowed */
};

/* Runs that cannot be compared are no error: the verdict says so, and why. */
struct error *query_compare(const struct profile *baseline, const struct profile *candidate,
			    const struct compare_request *request, json_t **out);

/* The costly half of that, which no choice of rows changes. It does not borrow the runs. */
struct comparison;

/* Reads the request's pairing and gate. */
struct error *comparison_create(const struct profile *baseline, const struct profile *candidate,
				const struct compare_request *request, struct comparison **out);
void comparison_destroy(struct comparison *comparison);
DEFINE_AUTO_DESTROY(comparison)

/* Reads the rest of the request. */
struct error *comparison_to_json(const struct comparison *comparison,
				 const struct compare_request *request, json_t **out);
