/*
 * Compact JSON, byte for byte as jansson writes it with 15 digits, but several times as fast: that
 * decodes every character, and keeps a table of the containers that it is in.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/base/json.h"

/* Appends a value, which must not contain itself. */
void json_write(const json_t *value, struct buffer *out);
