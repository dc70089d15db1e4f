/* What the subcommands that read runs have in common. */
#pragma once

#include <stdio.h>

#include "cli/flags.h"
#include "core/query/query.h"

#define RESULTS_LABEL_WIDTH 10

/* Flags for every member of a selection, as a usage's `more_flags`. */
struct selection_flags {
	struct flag flags[SELECTION_OPTION_COUNT + 1];
};

/* Also marks the selection as typed. */
struct selection_flags results_selection_flags(struct selection *selection);

struct flag results_limit_flag(const char **value);
struct flag results_json_flag(const char **value);

/* Reads --limit, or gives its default if `text` is NULL. */
struct error *results_parse_limit(const struct usage *usage, const char *text, bool is_json,
				  size_t *out);

/* Loads the run that an operand names. The caller owns *out. */
struct error *results_load(const char *operand, struct profile **out);

void results_print_json(const json_t *json);

/* Prints a labelled line of a header. Any bytes are safe in it. */
void results_print_field(const char *label, const char *format, ...) PRINTF_LIKE(2, 3);
void results_print_labelled(FILE *stream, const char *label, const char *text);

/* Ends a line of standard output that has reached column `indent`. Any bytes are safe in it. */
void results_print_paragraph(int indent, const char *text);

/* A member in human units, or "unknown". The caller frees it. */
char *results_value(const json_t *object, const char *key, const char *unit);

/* From a summary: "1.20 s elapsed, 1.10 s user, 4.00 ms system". The caller frees it. */
char *results_times(const json_t *summary);

/* The names that several of a result's rows have with different signatures, as an object's keys. */
json_t *results_overloads(const json_t *result);

/* A row's function, with its parameters if it is among `overloads`. */
const char *results_function_name(const json_t *row, const json_t *overloads);

/* Says how many of a result's rows the limit left out, if any. */
void results_print_row_count(const json_t *result);

/* The quality problems of a report or a summary, borrowed. */
json_t *results_problems(const json_t *result);

/* Prints each to standard error, after `prefix`. */
void results_print_problems(const json_t *problems, const char *prefix);
