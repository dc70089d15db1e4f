/* cmocka, with the headers that it needs before it, and assertions about errors. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/error.h"

/* For the `state` that cmocka gives every test. */
#define UNUSED __attribute__((unused))

/* Both consume the error. */
void assert_succeeds(struct error *error);
void assert_fails(struct error *error, enum error_kind kind, const char *message_part);

/* Compares a string that the test owns, and frees it. */
void assert_owned_text(char *actual, const char *expected);

/* The next number of a seeded sequence, below `bound`. */
uint64_t random_below(uint64_t *seed, uint64_t bound);
