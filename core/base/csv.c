#include "core/base/csv.h"

#include <string.h>

#include "core/base/text.h"

static bool starts_formula(const char *text)
{
	static const char *const signs[] = {"=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠"};

	for (size_t i = 0; i < ARRAY_LENGTH(signs); i++) {
		if (text_starts_with(text, signs[i]))
			return true;
	}
	return false;
}

static void append_cell(struct buffer *out, const char *text)
{
	bool may_start_cell = true;

	buffer_append_byte(out, '"');
	for (const char *next = text; *next; next++) {
		if (may_start_cell && starts_formula(next + strspn(next, " \"")))
			buffer_append_byte(out, '\'');
		if (*next == '"')
			buffer_append_byte(out, '"');
		buffer_append_byte(out, *next);
		/* Where Excel expects semicolons, it overlooks our quotes and splits at these. */
		may_start_cell =
			*next == ';' || *next == '\n' || (*next == '\r' && next[1] != '\n');
	}
	buffer_append_byte(out, '"');
}

void csv_append_row(struct buffer *out, const char *const *cells, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i)
			buffer_append_byte(out, ',');
		if (cells[i])
			append_cell(out, cells[i]);
	}
	buffer_append_text(out, "\r\n");
}
