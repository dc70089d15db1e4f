/*
 * Compact JSON as jansson writes it with 15 digits, except that control characters past ASCII are
 * escaped too. It is several times as fast, since jansson decodes every character, and keeps a
 * table of the containers that it is in.
 */
#pragma once

#include <stdio.h>

#include "core/base/buffer.h"
#include "core/base/json.h"

/* Appends a value, which must not contain itself. */
void json_write(const json_t *value, struct buffer *out);

/* Indented, and safe for a terminal. The caller checks the stream for errors. */
void json_print(const json_t *value, FILE *stream);
