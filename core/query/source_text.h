/* A source file's bytes, made fit to show. */
#pragma once

#include "core/base/string_pool.h"

/*
 * Valid UTF-8 without a byte order mark, in which "\n" ends each line that a compiler counts.
 * A file with no UTF-8 in it is read as Latin-1. The caller frees the result.
 */
char *source_text_decode(const struct blob *file);
