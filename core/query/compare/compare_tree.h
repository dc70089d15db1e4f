/* A query, as in query.h. */
#pragma once

#include "core/query/compare/pairing.h"

struct compare_tree_request {
	struct pairing_request pairing;
	struct tree_shape shape;
};

struct error *query_compare_tree(const struct profile *baseline, const struct profile *candidate,
				 const struct compare_tree_request *request, json_t **out);
