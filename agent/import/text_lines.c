#include "agent/import/text_lines.h"

#include "core/profile/problem.h"

#define LINE_LIMIT_BYTES (16U << 20)

enum {
	HIGH_SURROGATE = 0xd800,
	LOW_SURROGATE = 0xdc00,
	SURROGATE_COUNT = 0x400,
	FLUSH_BYTES = 1 << 16,
};

static void append_character(struct buffer *text, uint32_t code)
{
	static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buffer_append_byte(text, (char)(leads[more] | code >> 6 * more));
	while (more--)
		buffer_append_byte(text, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static uint32_t read_unit(struct cursor *bytes, struct text_encoding encoding)
{
	uint32_t unit = 0;

	for (unsigned i = 0; i < encoding.unit_bytes; i++)
		unit |= (uint32_t)cursor_u8(bytes)
			<< 8 * (encoding.is_big_endian ? encoding.unit_bytes - 1 - i : i);
	return unit;
}

static uint32_t read_character(struct cursor *bytes, struct text_encoding encoding)
{
	uint32_t code = read_unit(bytes, encoding);
	struct cursor after = *bytes;
	uint32_t low = read_unit(&after, encoding) - LOW_SURROGATE;

	if (code - HIGH_SURROGATE < SURROGATE_COUNT && low < SURROGATE_COUNT) {
		*bytes = after;
		return 0x10000 + (code - HIGH_SURROGATE) * SURROGATE_COUNT + low;
	}
	return code - HIGH_SURROGATE < 2 * SURROGATE_COUNT || code > 0x10ffff ? 0xfffd : code;
}

struct error *text_lines_decode(struct input *input)
{
	struct text_encoding encoding = format_text_encoding(input->bytes);
	AUTO(spool_file) struct spool_file spool = {.format = FORMAT_TEXT, .knows_format = true};
	AUTO(buffer) struct buffer text = {0};
	struct cursor rest = input->bytes;

	if (encoding.unit_bytes == 1)
		return NULL;
	TRY(spool_file_open(&spool, input));
	while (rest.left >= encoding.unit_bytes) {
		append_character(&text, read_character(&rest, encoding));
		if (text.size < FLUSH_BYTES && rest.left >= encoding.unit_bytes)
			continue;
		TRY(spool_file_write(&spool, text.bytes, text.size));
		input_note_read(input, text.size * encoding.unit_bytes);
		buffer_set_size(&text, 0);
	}
	return spool_file_replace(&spool, input);
}

struct text_lines text_lines_over(struct input *input)
{
	return (struct text_lines){input, input->bytes};
}

void text_lines_deinit(struct text_lines *lines)
{
	buffer_deinit(&lines->line);
}

static void mend_encoding(struct buffer *line)
{
	AUTO_FREE char *valid = text_to_utf8(line->bytes, line->size);

	if (strlen(valid) == line->size)
		return;

	AUTO(buffer) struct buffer latin = *line;

	*line = (struct buffer){0};
	for (size_t i = 0; i < latin.size; i++)
		append_character(line, latin.bytes[i] ? (uint8_t)latin.bytes[i] : 0xfffd);
}

void cut_with_blanks(const char *text, char *end)
{
	while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
}

char *text_lines_next(struct text_lines *lines)
{
	struct cursor *rest = &lines->rest;
	bool is_plain = true;
	size_t size = 0;

	if (!rest->left)
		return NULL;
	for (; size < rest->left && rest->next[size] != '\n' && rest->next[size] != '\r'; size++) {
		is_plain &= (int8_t)rest->next[size] > 0;
		if (size % FLUSH_BYTES == FLUSH_BYTES - 1)
			input_note_read(lines->input, FLUSH_BYTES);
	}
	lines->number++;
	/* So that even an empty first line has bytes. */
	buffer_reserve(&lines->line, 1);
	buffer_set_size(&lines->line, 0);
	buffer_append(&lines->line, rest->next, size > LINE_LIMIT_BYTES ? 0 : size);
	if (size > LINE_LIMIT_BYTES)
		text_lines_skip(lines);
	cursor_bytes(rest, size);
	if (cursor_u8(rest) == '\r' && rest->left && *rest->next == '\n')
		cursor_u8(rest);
	input_note_read(lines->input, size % FLUSH_BYTES + 1);
	if (!is_plain)
		mend_encoding(&lines->line);

	char *line = lines->line.bytes;

	cut_with_blanks(line, line + lines->line.size);
	return text_starts_with(line, BYTE_ORDER_MARK) ? line + strlen(BYTE_ORDER_MARK) : line;
}

void text_lines_skip(struct text_lines *lines)
{
	if (lines->bad_count < LISTED_BAD_LINES)
		lines->bad_numbers[lines->bad_count] = lines->number;
	lines->bad_count++;
}

void text_lines_warn(const struct text_lines *lines, const char *expected, json_t *warnings)
{
	AUTO(buffer) struct buffer numbers = {0};
	bool is_one = lines->bad_count == 1;

	for (size_t i = 0; i < lines->bad_count && i < LISTED_BAD_LINES; i++)
		buffer_format(&numbers, "%s%zu", i ? ", " : "", lines->bad_numbers[i]);
	if (lines->bad_count)
		problem_add(warnings, "bad-lines", expected, "%zu %s skipped: line%s %s%s",
			    lines->bad_count, is_one ? "line was" : "lines were", is_one ? "" : "s",
			    numbers.bytes, lines->bad_count > LISTED_BAD_LINES ? " and more" : "");
}
