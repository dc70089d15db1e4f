/* A listing and its costs as the members of an assembly result. */
#pragma once

#include "core/query/assembly/code_costs.h"
#include "core/query/columns/sheet.h"

struct assembly_view {
	const struct code_listing *listing;
	const struct code_costs *costs;
	const struct sheet *sheet; /* by instruction */
	const bool *is_within;	   /* for each frame: whether it is the asked-for function's */
	bool is_host;		   /* the listing is that function's own */
	enum syntax syntax;
	uint32_t middle; /* the instruction to show the surroundings of; NO_INDEX for the hottest */
	size_t limit;
};

/* Sets everything from "parts" to "files", and may add to its "problems". */
void assembly_view_to_json(const struct assembly_view *view, json_t *json);
