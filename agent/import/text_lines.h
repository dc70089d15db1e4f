/* The lines of a text file, however it was saved, and the account of those that made no sense. */
#pragma once

#include "agent/import/input.h"
#include "core/base/json.h"

#define LISTED_BAD_LINES 10

struct text_lines {
	struct input *input;
	struct cursor rest;
	struct buffer line;
	size_t number; /* of the latest, from 1 */
	size_t bad_count;
	size_t bad_numbers[LISTED_BAD_LINES];
};

/* Turns UTF-16 and UTF-32 into UTF-8. */
struct error *text_lines_decode(struct input *input);

struct text_lines text_lines_over(struct input *input);
void text_lines_deinit(struct text_lines *lines);
DEFINE_AUTO_DEINIT(text_lines)

/*
 * The next line in UTF-8, without a byte order mark or trailing space; NULL at the end. One that is
 * not UTF-8 is taken for Latin-1. The caller may change it, until the next call.
 */
char *text_lines_next(struct text_lines *lines);

/* Counts the latest line as bad. */
void text_lines_skip(struct text_lines *lines);
void text_lines_warn(const struct text_lines *lines, const char *expected, json_t *warnings);

static inline char *skip_blanks(const char *text)
{
	return (char *)text + strspn(text, " \t");
}

/* Cuts `text` at `end`, and before any blanks there. */
void cut_with_blanks(const char *text, char *end);
