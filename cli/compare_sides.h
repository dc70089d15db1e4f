/* The two runs that `perfboard compare` is given, from files or from a server. */
#pragma once

#include "cli/server_run.h"
#include "core/query/compare/sides.h"

struct compare_sides {
	struct server_run runs[SIDE_COUNT]; /* one from a file has only its profile */
	struct text_list names;		    /* for people to read */
};

void compare_sides_deinit(struct compare_sides *sides);
DEFINE_AUTO_DEINIT(compare_sides)

/* Says on standard error which runs it took from the server. */
struct error *compare_sides_load(const struct text_list *operands, const struct remote_flags *flags,
				 struct compare_sides *out);
