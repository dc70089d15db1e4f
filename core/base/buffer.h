/* Bytes or text under construction. All zeros is an empty buffer. A NUL follows the content. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/base/scope.h"

struct buffer {
	char *bytes; /* NULL until something is appended */
	size_t size;
	size_t capacity;
};

/* Returns room for `size` more bytes. buffer_set_size() then says how many were written. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_set_size(struct buffer *buffer, size_t size);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_byte(struct buffer *buffer, char byte);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writers for what a cursor reads: ULEB128, and bytes after their size as ULEB128. */
void buffer_append_uleb(struct buffer *buffer, uint64_t value);
void buffer_append_sized(struct buffer *buffer, const void *bytes, size_t size);

void buffer_drop_front(struct buffer *buffer, size_t size);

/* The content as a string, never NULL. */
const char *buffer_text(const struct buffer *buffer);

/* Hands the content to the caller as a string, never NULL, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);

void buffer_deinit(struct buffer *buffer);
DEFINE_AUTO_DEINIT(buffer)
