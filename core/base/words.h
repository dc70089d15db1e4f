/* Command lines quoted as in a POSIX shell. No shell runs: `$`, `*`, `|` and `>` are plain text. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/* Appends the words of `line`. An unquoted `~` that starts a word becomes `home`, unless NULL. */
struct error *words_split(const char *line, const char *home, struct text_list *words);

/* A line that words_split() and a shell both split into `words` again. The caller frees it. */
char *words_join(const struct text_list *words);
char *words_quote(const char *word);
