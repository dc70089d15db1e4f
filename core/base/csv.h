/* CSV as in RFC 4180, for a spreadsheet to open. */
#pragma once

#include "core/base/buffer.h"

/*
 * Appends a row of text; NULL is an empty cell. Whatever a spreadsheet could take for a formula
 * gets an apostrophe before it. Begin the file with BYTE_ORDER_MARK, or Excel guesses its encoding.
 */
void csv_append_row(struct buffer *out, const char *const *cells, size_t count);
