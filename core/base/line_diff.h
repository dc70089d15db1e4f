/* Two versions of a text, laid out in rows so that the lines that belong together share one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/vector.h"

enum row_kind {
	ROW_SAME,
	ROW_SPACED,   /* the lines differ only in white space */
	ROW_EDITED,   /* one line was made from the other */
	ROW_REPLACED, /* they stand at the same place, but are not alike */
	ROW_REMOVED,  /* only a left line */
	ROW_ADDED,    /* only a right line */
	ROW_UNKNOWN,  /* two lines whose text is not known; never made by line_diff_find() */
	ROW_KIND_COUNT
};

/* Rows of one kind. `start` counts the lines of each side before them, and `row` the rows. */
struct diff_block {
	enum row_kind kind;
	uint64_t row;
	uint64_t start[2];
	uint64_t count;
};

/* Each line of both texts is in one block, in order. All zeros is the diff of empty texts. */
struct line_diff {
	VECTOR(struct diff_block) blocks;
	uint64_t line_counts[2];
	uint64_t row_count;
	bool is_rough; /* too much differs to search it all, so some equal lines are not paired */
	bool is_moved; /* the pinned lines changed places with others */
};

/*
 * Lines end in "\n". `pin` is a line of each text, counted from 1, that must share a row whatever
 * else then cannot. It is ignored unless both texts have such a line.
 */
struct line_diff line_diff_find(const char *const texts[2], const uint32_t pin[2]);
void line_diff_deinit(struct line_diff *diff);
DEFINE_AUTO_DEINIT(line_diff)

void line_diff_append(struct line_diff *diff, enum row_kind kind, uint64_t count);

/* Appends rows of `kind` while both sides are short of `line_counts`, then those of one side. */
void line_diff_extend(struct line_diff *diff, enum row_kind kind, const uint64_t line_counts[2]);

/* The row, from 0, of a line that the diff has, counted from 1. */
uint64_t line_diff_row(const struct line_diff *diff, int side, uint64_t line);

/* The other side's line in that row, or 0. */
uint64_t line_diff_partner(const struct line_diff *diff, int side, uint64_t line);

/* The share of their lines that two texts have in common, in any order. It takes linear time. */
double line_diff_likeness(const char *const texts[2]);
