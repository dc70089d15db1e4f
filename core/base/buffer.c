#include "core/base/buffer.h"

#include <stdarg.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

enum {
	ULEB_MAX_BYTES = 10
};

char *buffer_reserve(struct buffer *buffer, size_t size)
{
	size_t needed = buffer->size + size + 1;

	if (needed > buffer->capacity) {
		buffer->capacity = needed > buffer->capacity * 2 ? needed : buffer->capacity * 2;
		buffer->bytes = memory_resize(buffer->bytes, buffer->capacity, 1);
		buffer->bytes[buffer->size] = '\0';
	}
	return buffer->bytes + buffer->size;
}

void buffer_set_size(struct buffer *buffer, size_t size)
{
	buffer->size = size;
	if (buffer->bytes)
		buffer->bytes[size] = '\0';
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size == 0)
		return;
	memcpy(buffer_reserve(buffer, size), bytes, size);
	buffer_set_size(buffer, buffer->size + size);
}

void buffer_append_text(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_append_byte(struct buffer *buffer, char byte)
{
	buffer_append(buffer, &byte, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *text = text_vformat(format, arguments);
	va_end(arguments);
	buffer_append_text(buffer, text);
}

void buffer_append_uleb(struct buffer *buffer, uint64_t value)
{
	char *next = buffer_reserve(buffer, ULEB_MAX_BYTES);

	for (; value >= 0x80; value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	buffer_set_size(buffer, (size_t)(next - buffer->bytes));
}

void buffer_append_sized(struct buffer *buffer, const void *bytes, size_t size)
{
	buffer_append_uleb(buffer, size);
	buffer_append(buffer, bytes, size);
}

void buffer_drop_front(struct buffer *buffer, size_t size)
{
	if (size == 0)
		return;
	memmove(buffer->bytes, buffer->bytes + size, buffer->size - size);
	buffer_set_size(buffer, buffer->size - size);
}

const char *buffer_text(const struct buffer *buffer)
{
	return buffer->bytes ? buffer->bytes : "";
}

char *buffer_take(struct buffer *buffer)
{
	char *text = buffer->bytes ? buffer->bytes : text_copy("");

	*buffer = (struct buffer){0};
	return text;
}

void buffer_deinit(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){0};
}
