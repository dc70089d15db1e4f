/* Environment variables as a list of NAME=VALUE strings. */
#pragma once

#include "core/base/json.h"

/* Adds a variable, or replaces the one of that name. */
void environment_set(struct text_list *environment, const char *name, const char *value);

/* The same from NAME=VALUE. An entry without "=" is ignored. */
void environment_put(struct text_list *environment, const char *entry);

/* Returns NULL for a variable that is not set. */
const char *environment_get(const struct text_list *environment, const char *name);

/* Adds NAME=VALUE lines as a .env file has them: with comments, `export` and quoted values. */
struct error *environment_add_lines(struct text_list *environment, const char *lines);

/* Adds the members of an object, or the NAME=VALUE strings of an array, exactly as they are. */
struct error *environment_add_json(struct text_list *environment, const json_t *json);

json_t *environment_to_json(const struct text_list *environment);
