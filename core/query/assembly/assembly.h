/* A function's machine code, with the cost of each instruction, block and loop. */
#pragma once

#include "core/query/query.h"

enum {
	ASSEMBLY_DEFAULT_LIMIT = 10000,
	ASSEMBLY_HIGHEST_LIMIT = 50000
};

struct assembly_request {
	struct selection selection; /* its filters count; what reshapes stacks does not */
	uint32_t function;	    /* as in struct source_request */
	bool has_host;
	uint32_t host;	     /* whose code to list; by default, where `function` costs most */
	const char *syntax;  /* "intel" (the default) or "att" */
	const char *columns; /* as in a report */

	/* A long function is given in part: `limit` instructions around `address`. */
	const char *address; /* hexadecimal; by default the hottest instruction */
	size_t limit;
};

/* Code that was not kept is no error: the answer has no instructions, and says why. */
struct error *query_assembly(const struct profile *profile, const struct assembly_request *request,
			     json_t **out);
