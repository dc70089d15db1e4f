/*
 * Pairing the items of two sequences without changing their order: the heart of a diff.
 * Effort is linear in the lengths plus a fixed budget, whatever the sequences hold.
 */
#pragma once

#include <stdbool.h>

#include "core/base/map.h"

/* The items from `start` to before `end` of the left (0) and the right (1) sequence. */
struct stretch {
	uint32_t start[2];
	uint32_t end[2];
};

struct alignment {
	uint32_t *partners; /* for each left item a right one, or NO_INDEX; they rise */
	size_t budget;	    /* steps left for searching */
	bool is_rough;	    /* the budget ran out, so some items that could pair do not */
};

/* Starts with nothing paired. */
struct alignment alignment_init(size_t left_count);
void alignment_deinit(struct alignment *alignment);
DEFINE_AUTO_DEINIT(alignment)

/*
 * Pairs equal symbols in a stretch that has no pairs yet. Symbols are below `symbol_count`.
 * Those that occur once on each side lead, so that braces and blank lines do not.
 */
void alignment_pair_equal(struct alignment *alignment, struct stretch stretch,
			  const uint32_t *const symbols[2], size_t symbol_count);

/* How well two items go together, up to 1000. Those that score zero never pair. */
typedef unsigned pair_score(const void *context, uint32_t left, uint32_t right);

/* Pairs for the highest sum of scores: exactly in a short stretch, piecewise in a long one. */
void alignment_pair_best(struct alignment *alignment, struct stretch stretch, pair_score *score,
			 const void *context);
