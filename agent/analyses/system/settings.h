/* Small files of /sys and /proc that each hold one setting. */
#pragma once

#include "core/base/json.h"

/*
 * Set a member from a file of /sys or /proc, or to null. A number is multiplied by `factor`. Of a
 * list such as "always [madvise] never", the text is the choice in brackets.
 */
void setting_set_text(json_t *json, const char *member, const char *folder, const char *file);
void setting_set_number(json_t *json, const char *member, const char *folder, const char *file,
			int64_t factor);
void setting_set_switch(json_t *json, const char *member, const char *folder, const char *file);

/* The text of such a file, or NULL. The caller frees it. */
char *setting_read(const char *folder, const char *file);

/* Appends the paths of a folder's entries that start with `prefix`, in natural order. */
void setting_list(const char *folder, const char *prefix, struct text_list *paths);
