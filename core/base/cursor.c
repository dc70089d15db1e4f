#include "core/base/cursor.h"

int64_t cursor_sleb(struct cursor *cursor)
{
	size_t left_before = cursor->left;
	uint64_t value = cursor_uleb(cursor);
	size_t bits = 7 * (left_before - cursor->left);

	if (bits > 0 && bits < 64 && (value >> (bits - 1) & 1))
		value |= UINT64_MAX << bits;
	return (int64_t)value;
}

struct cursor cursor_sized(struct cursor *cursor)
{
	uint64_t size = cursor_uleb(cursor);
	const void *bytes = cursor_bytes(cursor, size);

	if (cursor->failed)
		return (struct cursor){.failed = true};
	return cursor_over(bytes, size);
}

const char *cursor_string(struct cursor *cursor)
{
	size_t length = cursor->left ? strnlen((const char *)cursor->next, cursor->left) : 0;
	const char *text = cursor_bytes(cursor, length + 1);

	return text ? text : "";
}

bool cursor_equals(const struct cursor *cursor, const char *text)
{
	size_t length = strlen(text);

	return cursor->left == length && (length == 0 || memcmp(cursor->next, text, length) == 0);
}
