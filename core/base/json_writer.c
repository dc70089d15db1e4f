#include "core/base/json_writer.h"

#include <string.h>

static void write_byte(struct buffer *out, char byte)
{
	buffer_append(out, &byte, 1);
}

static void write_escape(unsigned char byte, struct buffer *out)
{
	static const char plain[] = "\"\\\b\f\n\r\t";
	static const char escaped[] = "\"\\bfnrt";
	const char *known = byte ? strchr(plain, byte) : NULL;

	if (known)
		buffer_format(out, "\\%c", escaped[known - plain]);
	else
		buffer_format(out, "\\u%04X", byte);
}

/* U+0080 to U+009F, which JSON allows as they are, but some terminals obey. */
static bool starts_high_control(const char *utf8)
{
	return (unsigned char)utf8[0] == 0xc2 && (unsigned char)utf8[1] < 0xa0;
}

/* Jansson has checked that it is UTF-8. */
static void write_string(const char *text, size_t size, struct buffer *out)
{
	size_t written = 0;

	write_byte(out, '"');
	for (size_t at = 0; at < size; at++) {
		unsigned char byte = (unsigned char)text[at];

		if (byte >= ' ' && byte != '"' && byte != '\\' && !starts_high_control(text + at))
			continue;
		buffer_append(out, text + written, at - written);
		at += starts_high_control(text + at);
		write_escape((unsigned char)text[at], out);
		written = at + 1;
	}
	buffer_append(out, text + written, size - written);
	write_byte(out, '"');
}

static void write_integer(json_int_t value, struct buffer *out)
{
	char digits[sizeof("-9223372036854775808")];
	char *first = digits + sizeof(digits);
	uint64_t left = value < 0 ? -(uint64_t)value : (uint64_t)value;

	do {
		*--first = (char)('0' + left % 10);
		left /= 10;
	} while (left);
	if (value < 0)
		*--first = '-';
	buffer_append(out, first, (size_t)(digits + sizeof(digits) - first));
}

static int append_piece(const char *bytes, size_t size, void *out)
{
	buffer_append(out, bytes, size);
	return 0;
}

static void write_array(const json_t *array, struct buffer *out)
{
	write_byte(out, '[');
	for (size_t i = 0; i < json_array_size(array); i++) {
		if (i)
			write_byte(out, ',');
		json_write(json_array_get(array, i), out);
	}
	write_byte(out, ']');
}

static void write_object(json_t *object, struct buffer *out)
{
	void *first = json_object_iter(object);

	write_byte(out, '{');
	for (void *member = first; member; member = json_object_iter_next(object, member)) {
		const char *key = json_object_iter_key(member);

		if (member != first)
			write_byte(out, ',');
		write_string(key, strlen(key), out);
		write_byte(out, ':');
		json_write(json_object_iter_value(member), out);
	}
	write_byte(out, '}');
}

void json_write(const json_t *value, struct buffer *out)
{
	switch (json_typeof(value)) {
	case JSON_OBJECT:
		write_object((json_t *)value, out);
		break;
	case JSON_ARRAY:
		write_array(value, out);
		break;
	case JSON_STRING:
		write_string(json_string_value(value), json_string_length(value), out);
		break;
	case JSON_INTEGER:
		write_integer(json_integer_value(value), out);
		break;
	case JSON_REAL:
		json_dump_callback(value, append_piece, out,
				   JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
		break;
	case JSON_NULL:
		buffer_append_text(out, "null");
		break;
	default:
		buffer_append_text(out, json_is_true(value) ? "true" : "false");
	}
}

void json_print(const json_t *value, FILE *stream)
{
	AUTO_FREE char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
	const char *written = text ? text : "";

	for (const char *next = written; (next = strchr(next, '\xc2')); next += 2) {
		if (!starts_high_control(next))
			continue;
		fwrite(written, 1, (size_t)(next - written), stream);
		fprintf(stream, "\\u%04X", (unsigned char)next[1]);
		written = next + 2;
	}
	fputs(written, stream);
}
