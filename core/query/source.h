/* The cost of each line of a function, for a run's source and for two side by side. */
#pragma once

#include "core/query/columns/sheet.h"
#include "core/query/tally.h"

extern const char *const source_status_names[SOURCE_TEXT_STATUS_COUNT];

struct line_cost {
	uint32_t file;
	uint32_t line;
	struct cost cost;
	struct cost spread; /* zero until listing_add_spreads */
};

struct file_cost {
	uint32_t file;
	bool is_own;
	struct cost cost;
	const struct source_text *source; /* or NULL */
	const struct line_cost *lines;	  /* by rising number */
	size_t line_count;
};

struct listing {
	VECTOR(struct line_cost) lines;
	VECTOR(struct file_cost) files;
	double self_without_line;
	const struct sheet *sheet; /* NULL, or by file and line: those in it are listed too */
};

/*
 * Fills an empty listing; the function's own file comes first. `numbers` is NULL, or has one for
 * each function: those with the same number as `function` then count as part of it.
 */
void listing_init(struct listing *listing, const struct weighing *weighing, uint32_t function,
		  const uint32_t *numbers);
void listing_deinit(struct listing *listing);
DEFINE_AUTO_DEINIT(listing)

/* Tallies its lines again, by a weighing whose stacks hold how much their costs vary. */
void listing_add_spreads(struct listing *listing, const struct weighing *spreads, uint32_t function,
			 const uint32_t *numbers);

/* Why lines or text are missing, and what to do about it. */
json_t *listing_problems_to_json(const struct profile *profile, const struct function *function,
				 const struct listing *listing);

/* For each frame, whether it is in the function or was inlined into it. The caller frees it. */
bool *frames_within(const struct weighing *weighing, uint32_t function, const uint32_t *numbers);

/* If so, the hottest place in such code is its costliest call. */
bool cost_is_mostly_calls(const struct cost *cost);

/* Sets "self" and "total". */
void cost_to_json(json_t *json, const struct cost *cost);
