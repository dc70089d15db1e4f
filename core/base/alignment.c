#include "core/base/alignment.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/memory.h"
#include "core/base/vector.h"

#define BUDGET_STEPS ((size_t)32 << 20)
#define WINDOW_SIDE 512U
#define WINDOW_CELLS (WINDOW_SIDE * WINDOW_SIDE)

struct alignment alignment_init(size_t left_count)
{
	struct alignment alignment = {.partners = NEW_ARRAY(uint32_t, left_count),
				      .budget = BUDGET_STEPS + 8 * left_count};

	memset(alignment.partners, 0xff, left_count * sizeof(uint32_t));
	return alignment;
}

void alignment_deinit(struct alignment *alignment)
{
	free(TAKE(alignment->partners));
}

static bool spend(struct alignment *alignment, size_t steps)
{
	if (steps > alignment->budget) {
		alignment->is_rough = true;
		return false;
	}
	alignment->budget -= steps;
	return true;
}

static uint32_t length(const struct stretch *stretch, int side)
{
	return stretch->end[side] - stretch->start[side];
}

static bool has_both_sides(const struct stretch *stretch)
{
	return length(stretch, 0) && length(stretch, 1);
}

/* Cell (i, j) is the best sum for the window's items from i and from j on. */
static uint32_t *sum_window(const uint32_t start[2], uint32_t rows, uint32_t columns,
			    pair_score *score, const void *context)
{
	size_t width = (size_t)columns + 1;
	uint32_t *sums = NEW_ARRAY(uint32_t, ((size_t)rows + 1) * width);

	for (uint32_t i = rows; i-- > 0;) {
		for (uint32_t j = columns; j-- > 0;) {
			uint32_t *cell = &sums[i * width + j];
			uint32_t own = score(context, start[0] + i, start[1] + j);
			uint32_t paired = own ? own + cell[width + 1] : 0;
			uint32_t skipped = MAX(cell[1], cell[width]);

			*cell = MAX(paired, skipped);
		}
	}
	return sums;
}

/* Pairs at the start of `rest`, and moves that on. */
static void pair_window(struct alignment *alignment, struct stretch *rest, const uint32_t size[2],
			pair_score *score, const void *context)
{
	AUTO_FREE uint32_t *sums = sum_window(rest->start, size[0], size[1], score, context);
	size_t width = (size_t)size[1] + 1;
	uint32_t trusted[2];
	uint32_t i = 0;
	uint32_t j = 0;

	/* Near a window's edge the best choice depends on what lies beyond it. */
	for (int side = 0; side < 2; side++)
		trusted[side] = size[side] == length(rest, side) ? size[side] : size[side] / 2;
	while (i < trusted[0] && j < trusted[1]) {
		const uint32_t *cell = &sums[i * width + j];
		uint32_t own = score(context, rest->start[0] + i, rest->start[1] + j);

		if (*cell == own + cell[width + 1]) {
			if (own)
				alignment->partners[rest->start[0] + i] = rest->start[1] + j;
			i++;
			j++;
		} else if (*cell == cell[width]) {
			i++;
		} else {
			j++;
		}
	}
	rest->start[0] += i;
	rest->start[1] += j;
}

void alignment_pair_best(struct alignment *alignment, struct stretch stretch, pair_score *score,
			 const void *context)
{
	while (has_both_sides(&stretch)) {
		uint32_t size[2];

		for (int side = 0; side < 2; side++) {
			uint32_t room = MAX(WINDOW_SIDE, WINDOW_CELLS / length(&stretch, !side));

			size[side] = MIN(length(&stretch, side), room);
		}
		if (!spend(alignment, (size_t)size[0] * size[1]))
			return;
		pair_window(alignment, &stretch, size, score, context);
	}
}

/* Where a symbol occurs in the stretch at hand. All zeros between stretches. */
struct occurrence {
	uint32_t counts[2];
	uint32_t right;
};

/* A symbol that occurs once on each side, and the one before it in the longest rising chain. */
struct anchor {
	uint32_t left;
	uint32_t right;
	uint32_t previous;
};

struct search {
	struct alignment *alignment;
	const uint32_t *const *symbols;
	struct occurrence *occurrences;
	VECTOR(struct stretch) pending;
	VECTOR(struct anchor) anchors;
};

static unsigned score_equal(const void *context, uint32_t left, uint32_t right)
{
	const struct search *search = context;

	return search->symbols[0][left] == search->symbols[1][right];
}

static void pair_ends(struct search *search, struct stretch *stretch)
{
	uint32_t *partners = search->alignment->partners;

	while (has_both_sides(stretch) && score_equal(search, stretch->start[0], stretch->start[1]))
		partners[stretch->start[0]++] = stretch->start[1]++;
	while (has_both_sides(stretch) &&
	       score_equal(search, stretch->end[0] - 1, stretch->end[1] - 1))
		partners[--stretch->end[0]] = --stretch->end[1];
}

/* Returns whether the two sides share any symbol. */
static bool list_anchors(struct search *search, const struct stretch *stretch)
{
	bool shares = false;

	for (int side = 0; side < 2; side++) {
		for (uint32_t i = stretch->start[side]; i < stretch->end[side]; i++) {
			struct occurrence *seen = &search->occurrences[search->symbols[side][i]];

			seen->counts[side]++;
			seen->right = i;
		}
	}
	search->anchors.count = 0;
	for (uint32_t i = stretch->start[0]; i < stretch->end[0]; i++) {
		const struct occurrence *seen = &search->occurrences[search->symbols[0][i]];

		shares |= seen->counts[1] > 0;
		if (seen->counts[0] == 1 && seen->counts[1] == 1)
			VECTOR_PUSH(&search->anchors, (struct anchor){i, seen->right, NO_INDEX});
	}
	for (int side = 0; side < 2; side++) {
		for (uint32_t i = stretch->start[side]; i < stretch->end[side]; i++)
			search->occurrences[search->symbols[side][i]] = (struct occurrence){0};
	}
	return shares;
}

/* Links the longest chain of anchors that rises on both sides, and returns its last. */
static uint32_t chain_anchors(struct search *search)
{
	/* For each length, the chain of it that ends lowest on the right. */
	AUTO_VECTOR VECTOR(struct {
		uint32_t right;
		uint32_t anchor;
	}) ends = {0};
	uint32_t last = NO_INDEX;

	for (uint32_t i = 0; i < search->anchors.count; i++) {
		struct anchor *anchor = &search->anchors.items[i];
		size_t before = VECTOR_UPPER_BOUND(&ends, right, anchor->right);

		if (before == ends.count)
			VECTOR_RESIZE(&ends, before + 1);
		if (before + 1 == ends.count)
			last = i;
		anchor->previous = before ? ends.items[before - 1].anchor : NO_INDEX;
		ends.items[before].right = anchor->right;
		ends.items[before].anchor = i;
	}
	return last;
}

static void postpone(struct search *search, struct stretch stretch)
{
	if (has_both_sides(&stretch))
		VECTOR_PUSH(&search->pending, stretch);
}

static void search_stretch(struct search *search, struct stretch stretch)
{
	pair_ends(search, &stretch);
	if (!has_both_sides(&stretch) ||
	    !spend(search->alignment, (size_t)length(&stretch, 0) + length(&stretch, 1)) ||
	    !list_anchors(search, &stretch))
		return;
	if (search->anchors.count == 0) {
		alignment_pair_best(search->alignment, stretch, score_equal, search);
		return;
	}
	for (uint32_t i = chain_anchors(search); i != NO_INDEX;) {
		const struct anchor *anchor = &search->anchors.items[i];

		search->alignment->partners[anchor->left] = anchor->right;
		postpone(search, (struct stretch){{anchor->left + 1, anchor->right + 1},
						  {stretch.end[0], stretch.end[1]}});
		stretch.end[0] = anchor->left;
		stretch.end[1] = anchor->right;
		i = anchor->previous;
	}
	postpone(search, stretch);
}

void alignment_pair_equal(struct alignment *alignment, struct stretch stretch,
			  const uint32_t *const symbols[2], size_t symbol_count)
{
	AUTO_FREE struct occurrence *occurrences = NEW_ARRAY(struct occurrence, symbol_count);
	struct search search = {
		.alignment = alignment, .symbols = symbols, .occurrences = occurrences};

	postpone(&search, stretch);
	while (search.pending.count)
		search_stretch(&search, search.pending.items[--search.pending.count]);
	vector_deinit(&search.pending);
	vector_deinit(&search.anchors);
}
