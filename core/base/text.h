/* Strings. A function that returns `char *` returns a new string, which the caller frees. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/base/vector.h"

#define BYTE_ORDER_MARK "\ufeff"

/* NULL is copied as NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));
char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0)
	__attribute__((returns_nonnull));

/* Frees *slot and gives it `owned`. */
void text_replace(char **slot, char *owned);

/* NULL equals only NULL. */
bool text_equals(const char *left, const char *right);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* `prefixes` ends with NULL, and none of them is empty. */
bool text_starts_with_any(const char *text, const char *const *prefixes);

/* The position of `text` among `count` names, or -1. */
int text_index(const char *text, const char *const *names, size_t count);

/* Without the white space at either end, counting no-break spaces and byte order marks. */
char *text_trim(const char *text);

/* Valid UTF-8: each NUL, and each byte that is not part of a character, becomes U+FFFD. */
char *text_to_utf8(const void *bytes, size_t size);

/* Valid UTF-8 in which control characters are spelled \xNN, so it cannot steer a terminal. */
char *text_printable(const char *text);

/* Shortens UTF-8 text to at most `limit_bytes`, and cuts no character in two. */
void text_cut(char *text, size_t limit_bytes);

/*
 * Whether valid UTF-8 has a character with which a name could pass for another, or turn a line
 * around. The joiners, U+200C and U+200D, do not count: some scripts need those.
 */
bool text_has_invisible(const char *text);

/* A name as it looks: trimmed, and without those characters, which pasting brings. NULL stays. */
char *text_as_seen(const char *text);

/* For a number, time or date as typed: trimmed, and with ASCII in place of full-width forms. */
char *text_plain_digits(const char *text);

/* How many code points UTF-8 text has. */
size_t text_count_characters(const char *text);

/* Owned strings. Once anything is added, `items` also ends in NULL, as argv does. */
struct text_list {
	char **items;
	size_t count;
	size_t capacity;
};

void text_list_add(struct text_list *list, const char *text);
void text_list_adopt(struct text_list *list, char *owned);
void text_list_deinit(struct text_list *list);
DEFINE_AUTO_DEINIT(text_list)
