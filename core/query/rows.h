/* The rows of a report, under each grouping. */
#pragma once

#include "core/query/columns/sheet.h"
#include "core/query/tally.h"

enum row_order {
	ORDER_SELF,
	ORDER_TOTAL,
	ORDER_SAMPLES,
	ORDER_NAME,
	ORDER_MODULE,
	ORDER_FILE,
	ORDER_COLUMN, /* the others have names of their own */
};

/* All zeros lists every function, by falling self. */
struct row_choice {
	enum grouping grouping;
	enum row_order order;
	bool rises;
	bool only_own; /* of functions and lines; see ownership.h */
	const char *search;
	size_t limit;	     /* all rows if it is zero */
	struct sheet *sheet; /* NULL, or filled by rows_fill_sheet() */
	uint32_t column;     /* to order by */
};

void rows_fill_sheet(struct sheet *sheet, enum grouping grouping);

/* Reads a report's `sort`. A column that it names is then shown. */
struct error *row_choice_read_order(struct row_choice *choice, const char *text);

/* *row_count is before the limit. */
json_t *rows_to_json(const struct weighing *weighing, const struct row_choice *choice,
		     size_t *row_count);

/* One function's row, whether or not it has samples. */
json_t *function_row_to_json(const struct weighing *weighing, uint32_t function);

/* The words that a row must all have. NULL has none. */
struct text_list split_search(const char *search);
