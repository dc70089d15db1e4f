/* Which of a sheet's columns an answer shows. */
#pragma once

#include "core/query/columns/sheet.h"

/* How many columns "auto" gives a view, besides that of its own metric. */
enum {
	REPORT_COLUMN_ROOM = 6,
	SOURCE_COLUMN_ROOM = 4,
	ASSEMBLY_COLUMN_ROOM = 3,
};

/* `text` has names of columns, or is "all" (the default), "none" or "auto". The sheet is filled. */
struct error *sheet_choose_columns(struct sheet *sheet, const char *text, size_t room);
