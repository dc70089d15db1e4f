/* A function's source in two runs, as the JSON of "Source side by side" in docs/comparing.md. */
#pragma once

#include "core/query/compare/pairing.h"

struct compare_source_request {
	struct pairing_request pairing;
	uint32_t function; /* a comparison row's id; ERROR_NOT_FOUND if there is none such */
	/* For a function of one run: what to show beside it. By default, what took its place. */
	bool has_against;
	uint32_t against;
};

struct error *query_compare_source(const struct profile *baseline, const struct profile *candidate,
				   const struct compare_source_request *request, json_t **out);
