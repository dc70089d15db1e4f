/*
 * Bounds-checked reading of untrusted bytes, in the machine's byte order. A read past the end
 * yields zero and sets `failed`, which stays set, so a parser checks once when it is done.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct cursor {
	const uint8_t *next;
	size_t left;
	bool failed;
};

static inline struct cursor cursor_over(const void *bytes, size_t size)
{
	return (struct cursor){.next = bytes, .left = size};
}

/* Steps over `size` bytes and returns them, or NULL if there are fewer. */
static inline const void *cursor_bytes(struct cursor *cursor, uint64_t size)
{
	const uint8_t *bytes = cursor->next;

	if (size > cursor->left) {
		cursor->failed = true;
		cursor->left = 0;
		return NULL;
	}
	if (size) {
		cursor->next += size;
		cursor->left -= size;
	}
	return bytes;
}

static inline void cursor_copy(struct cursor *cursor, void *out, size_t size)
{
	const void *bytes = cursor_bytes(cursor, size);

	if (bytes)
		memcpy(out, bytes, size);
	else
		memset(out, 0, size);
}

#define CURSOR_READ(cursor, type)                                                                  \
	({                                                                                         \
		type read_;                                                                        \
		cursor_copy(cursor, &read_, sizeof(read_));                                        \
		read_;                                                                             \
	})

static inline uint8_t cursor_u8(struct cursor *cursor)
{
	return CURSOR_READ(cursor, uint8_t);
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
	return CURSOR_READ(cursor, uint16_t);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return CURSOR_READ(cursor, uint32_t);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return CURSOR_READ(cursor, uint64_t);
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(cursor);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cursor->failed = true;
	return 0;
}

int64_t cursor_sleb(struct cursor *cursor);

/* Reads a size as ULEB128, and returns a cursor over that many following bytes. */
struct cursor cursor_sized(struct cursor *cursor);

/* Reads a string that ends in NUL. Returns "" if there is no NUL. */
const char *cursor_string(struct cursor *cursor);

/* Whether what is left equals `text`. */
bool cursor_equals(const struct cursor *cursor, const char *text);
