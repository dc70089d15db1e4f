/* What compilers add to the names of functions. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The length of a name or a signature without suffixes such as ".isra.0" or " [clone .cold]". */
size_t symbol_stem_length(const char *name);

/* Whether it names a part or a copy of a function. */
bool symbol_is_clone(const char *name);

/* Where the number begins that link-time optimisation gives static namesakes, or NULL. */
const char *symbol_static_number(const char *name);
