/* A subcommand's flags, read from a file of `name = value` lines. */
#pragma once

#include "cli/flags.h"

/*
 * Stores the file's values as flags_parse() would, except for each flags[i] with is_given[i].
 * `texts` owns them. A relative value of a FILE, DIR or PATH is relative to the file's folder.
 */
struct error *config_file_apply(const char *path, const struct flag *flags, const bool *is_given,
				struct text_list *texts);

/* One flag's value in another command's file, or NULL if none can be read. The caller frees it. */
char *config_file_peek(const char *path, struct flag flag);

/*
 * Gives a setting of an existing file this one value, in place of its line or else of its
 * commented example. The file is replaced whole or not at all.
 */
struct error *config_file_set(const char *path, const char *name, const char *value);
