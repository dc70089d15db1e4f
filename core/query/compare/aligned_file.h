/* One source file of a function in two runs: its lines laid side by side, with their costs. */
#pragma once

#include "core/query/compare/file_pairs.h"
#include "core/query/source.h"

struct file_version {
	uint32_t file;		      /* NO_INDEX if the run has no version of it */
	const struct file_cost *cost; /* NULL if the function has no code there */
	size_t index;		      /* of `cost` in its listing */
	uint32_t pin;		      /* the line on which the function begins, or 0 */
};

/* An item of a compared source's "files". */
json_t *aligned_file_to_json(const struct file_pairs *pairs,
			     const struct file_version versions[SIDE_COUNT]);
