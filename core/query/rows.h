/* The rows of a report, under each grouping. */
#pragma once

#include "core/query/tally.h"

enum row_order {
	ORDER_SELF,
	ORDER_TOTAL,
	ORDER_SAMPLES,
	ORDER_NAME,
	ORDER_MODULE,
	ORDER_FILE,
	ROW_ORDER_COUNT
};

/* All zeros lists every function, by falling self. */
struct row_choice {
	enum grouping grouping;
	enum row_order order;
	bool rises;
	bool only_own; /* of functions and lines; see ownership.h */
	const char *search;
	size_t limit; /* all rows if it is zero */
};

/* Reads a report's `sort`. */
struct error *row_choice_read_order(struct row_choice *choice, const char *text);

/* *row_count is before the limit. */
json_t *rows_to_json(const struct weighing *weighing, const struct row_choice *choice,
		     size_t *row_count);

/* One function's row, whether or not it has samples. */
json_t *function_row_to_json(const struct weighing *weighing, uint32_t function);

/* The words that a row must all have. NULL has none. */
struct text_list split_search(const char *search);
