#include "cli/table.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

enum {
	WIDTH_LIMIT = 60,
	ALIGNED_LIMIT = 100, /* a wider cell overflows its column, and does not stretch it */
	COLUMN_GAP = 2
};

void text_table_add_column(struct text_table *table, const char *title, bool is_number)
{
	VECTOR_PUSH(&table->columns, (struct text_column){title, is_number});
	text_list_add(&table->cells, title);
}

/* Steps over up to `count` characters of valid UTF-8. */
static const char *skip_characters(const char *text, size_t count)
{
	for (; *text && count; count--) {
		text++;
		while ((*text & 0xc0) == 0x80)
			text++;
	}
	return text;
}

static size_t character_count(const char *text)
{
	size_t count = 0;

	for (; *text; text = skip_characters(text, 1))
		count++;
	return count;
}

void text_table_add(struct text_table *table, const char *text)
{
	char *cell = text_printable(text ? text : "");
	size_t length = character_count(cell);
	size_t kept = (WIDTH_LIMIT - strlen("...")) / 2;

	if (length > WIDTH_LIMIT && isatty(STDOUT_FILENO))
		text_replace(&cell,
			     text_format("%.*s...%s", (int)(skip_characters(cell, kept) - cell),
					 cell, skip_characters(cell, length - kept)));
	text_list_adopt(&table->cells, cell);
}

void text_table_adopt(struct text_table *table, char *owned)
{
	text_table_add(table, owned);
	free(owned);
}

/* The screen columns that a cell takes, given a UTF-8 locale: two for each Chinese character. */
static int display_width(const char *text)
{
	size_t length = character_count(text);
	AUTO_FREE wchar_t *wide = NEW_ARRAY(wchar_t, length + 1);
	int width = mbstowcs(wide, text, length) == length ? wcswidth(wide, length) : -1;

	return width < 0 ? (int)length : width;
}

static void print_row(const struct text_table *table, char *const *cells, const int *widths)
{
	AUTO(buffer) struct buffer line = {0};

	for (size_t i = 0; i < table->columns.count; i++) {
		int room = widths[i] - display_width(cells[i]);
		int padding = room > 0 ? room : 0;
		int before = table->columns.items[i].is_number ? padding : 0;

		buffer_format(&line, "%*s%s%*s", before, "", cells[i],
			      padding - before + COLUMN_GAP, "");
	}
	while (line.size && line.bytes[line.size - 1] == ' ')
		buffer_set_size(&line, line.size - 1);
	puts(buffer_text(&line));
}

void text_table_print(const struct text_table *table)
{
	size_t column_count = table->columns.count;

	if (column_count == 0)
		return;

	AUTO_FREE int *widths = NEW_ARRAY(int, column_count);
	locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	locale_t previous = uselocale(utf8);

	for (size_t i = 0; i < table->cells.count; i++) {
		int width = display_width(table->cells.items[i]);

		if (width <= ALIGNED_LIMIT && width > widths[i % column_count])
			widths[i % column_count] = width;
	}
	for (size_t i = 0; i + column_count <= table->cells.count; i += column_count)
		print_row(table, table->cells.items + i, widths);
	uselocale(previous);
	if (utf8)
		freelocale(utf8);
}

void text_table_deinit(struct text_table *table)
{
	vector_deinit(&table->columns);
	text_list_deinit(&table->cells);
}
