#include "core/base/text.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

char *text_copy(const char *text)
{
	return text ? memory_copy(text, strlen(text)) : NULL;
}

char *text_vformat(const char *format, va_list arguments)
{
	char *text = NULL;

	if (vasprintf(&text, format, arguments) < 0)
		abort();
	return text;
}

char *text_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *text = text_vformat(format, arguments);
	va_end(arguments);
	return text;
}

void text_replace(char **slot, char *owned)
{
	free(*slot);
	*slot = owned;
}

bool text_equals(const char *left, const char *right)
{
	return left && right ? strcmp(left, right) == 0 : left == right;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++) {
		if (text[0] == (*prefixes)[0] && text_starts_with(text, *prefixes))
			return true;
	}
	return false;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

int text_index(const char *text, const char *const *names, size_t count)
{
	for (size_t i = 0; text && i < count; i++) {
		if (text_equals(text, names[i]))
			return (int)i;
	}
	return -1;
}

/* The size of the space at one end of [start, end), or zero. */
static size_t space_size(const char *start, const char *end, bool at_end)
{
	static const char *const spaces[] = {" ",      "\t",	 "\r",	   "\n",
					     "\u00a0", "\u200b", "\u3000", "\ufeff"};

	for (size_t i = 0; i < ARRAY_LENGTH(spaces); i++) {
		size_t size = strlen(spaces[i]);

		if (size <= (size_t)(end - start) &&
		    memcmp(at_end ? end - size : start, spaces[i], size) == 0)
			return size;
	}
	return 0;
}

char *text_trim(const char *text)
{
	const char *end = text + strlen(text);
	size_t size;

	while ((size = space_size(text, end, false)))
		text += size;
	while ((size = space_size(text, end, true)))
		end -= size;
	return memory_copy(text, (size_t)(end - text));
}

/* The size of the well-formed UTF-8 character at `bytes` (RFC 3629), or zero. */
static size_t character_size(const uint8_t *bytes, size_t left)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};

	if (bytes[0] < 0x80)
		return bytes[0] != 0;

	size_t size = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));

	if (size < 2 || size > 4 || size > left)
		return 0;

	uint32_t code = bytes[0] & (0x7fU >> size);

	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}

	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;

	return code >= smallest[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

char *text_to_utf8(const void *bytes, size_t size)
{
	const uint8_t *input = bytes;
	struct buffer out = {0};
	size_t copied = 0;

	if (size == 0)
		return text_copy("");
	for (size_t at = 0; at < size;) {
		size_t step = character_size(input + at, size - at);

		if (step) {
			at += step;
			continue;
		}
		buffer_append(&out, input + copied, at - copied);
		buffer_append_text(&out, REPLACEMENT_CHARACTER);
		copied = ++at;
	}
	buffer_append(&out, input + copied, size - copied);
	return buffer_take(&out);
}

char *text_printable(const char *text)
{
	AUTO_FREE char *valid = text_to_utf8(text, strlen(text));
	struct buffer out = {0};

	for (const uint8_t *next = (const uint8_t *)valid; *next; next++) {
		bool is_c1_control = next[0] == 0xc2 && next[1] < 0xa0;

		if (is_c1_control)
			next++;
		if (is_c1_control || *next < 0x20 || *next == 0x7f)
			buffer_format(&out, "\\x%02x", *next);
		else
			buffer_append_byte(&out, (char)*next);
	}
	return buffer_take(&out);
}

void text_list_adopt(struct text_list *list, char *owned)
{
	VECTOR_RESERVE(list, list->count + 2);
	list->items[list->count++] = owned;
	list->items[list->count] = NULL;
}

void text_list_add(struct text_list *list, const char *text)
{
	text_list_adopt(list, text_copy(text));
}

void text_list_deinit(struct text_list *list)
{
	VECTOR_EACH(item, list)
		free(*item);
	vector_deinit(list);
}

void text_cut(char *text, size_t limit_bytes)
{
	size_t size = strnlen(text, limit_bytes);

	while (size > 0 && ((unsigned char)text[size] & 0xc0) == 0x80)
		size--;
	text[size] = '\0';
}

static bool is_invisible(unsigned code)
{
	return code == 0xad || code == 0x200b || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2060 && code <= 0x206f) ||
	       code == 0xfeff;
}

/* The size of the invisible character that `text` starts with, or zero. */
static size_t invisible_size(const char *text)
{
	const uint8_t *at = (const uint8_t *)text;
	size_t size = character_size(at, strnlen(text, 3));

	if (size == 2 && is_invisible((at[0] & 0x1fU) << 6 | (at[1] & 0x3fU)))
		return size;
	if (size == 3 &&
	    is_invisible((at[0] & 0x0fU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU)))
		return size;
	return 0;
}

bool text_has_invisible(const char *text)
{
	while (*text && !invisible_size(text))
		text++;
	return *text != '\0';
}

char *text_as_seen(const char *text)
{
	AUTO(buffer) struct buffer seen = {0};

	if (!text)
		return NULL;
	while (*text) {
		size_t size = invisible_size(text);

		if (!size)
			buffer_append_byte(&seen, *text++);
		text += size;
	}
	return text_trim(buffer_text(&seen));
}

/* Input methods for East Asian scripts type U+FF01 to U+FF5E in place of ASCII. */
static void fold_full_width(char *text)
{
	const unsigned char *from = (const unsigned char *)text;

	while (*from) {
		bool is_block = from[0] == 0xef && (from[1] == 0xbc || from[1] == 0xbd) && from[2];
		int ascii = is_block ? (from[1] - 0xbc) * 64 + (from[2] & 0x3f) + ' ' : 0;

		if (ascii > ' ' && ascii <= '~') {
			*text++ = (char)ascii;
			from += 3;
		} else {
			*text++ = (char)*from++;
		}
	}
	*text = '\0';
}

char *text_plain_digits(const char *text)
{
	char *plain = text_trim(text);

	fold_full_width(plain);
	return plain;
}

size_t text_count_characters(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}
