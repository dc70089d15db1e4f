/* Aligned columns of text for a terminal. */
#pragma once

#include "core/base/text.h"

struct text_column {
	const char *title;
	bool is_number; /* aligned right */
};

struct text_table {
	VECTOR(struct text_column) columns;
	struct text_list cells; /* row by row */
};

/* Add every column before the first cell. */
void text_table_add_column(struct text_table *table, const char *title, bool is_number);

/* Both take any bytes, and NULL for a blank cell. The second frees its text. */
void text_table_add(struct text_table *table, const char *text);
void text_table_adopt(struct text_table *table, char *owned);

/* Prints to standard output. Very long cells lose their middle, but only on a terminal. */
void text_table_print(const struct text_table *table);

void text_table_deinit(struct text_table *table);
DEFINE_AUTO_DEINIT(text_table)
