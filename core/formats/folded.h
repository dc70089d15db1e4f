/* Folded stacks, as flame graph tools read them: "main;parse;read_token 1200". */
#pragma once

#include <stdio.h>

#include "core/query/weighing.h"

/*
 * Writes a line for each distinct stack of function names, root first, with inlined functions as
 * frames, and then its weight in the metric's unit. In names, ";" becomes ":" and control
 * characters are escaped. The caller checks the stream for errors.
 */
void folded_write(const struct weighing *weighing, FILE *stream);
