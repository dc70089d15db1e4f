/* Suggestions for a name that was mistyped. */
#pragma once

#include "core/base/text.h"

/* "a", "a or b", or "a, b or c": the known names nearest to `typed`. NULL if none is near. */
char *near_names_suggest(const char *typed, const struct text_list *known);
