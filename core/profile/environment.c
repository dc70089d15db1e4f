#include "core/profile/environment.h"

#include <string.h>

#include "core/base/memory.h"

#define ENTRY_REMEDY "Write each variable as NAME=VALUE, one to a line."

enum {
	VARIABLE_LIMIT = 1000
};

static char **find_entry(const struct text_list *environment, const char *name)
{
	size_t length = strlen(name);

	VECTOR_EACH(entry, environment) {
		if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
			return entry;
	}
	return NULL;
}

void environment_set(struct text_list *environment, const char *name, const char *value)
{
	char *entry = text_format("%s=%s", name, value);
	char **existing = find_entry(environment, name);

	if (existing)
		text_replace(existing, entry);
	else
		text_list_adopt(environment, entry);
}

static char *entry_name(const char *entry)
{
	return memory_copy(entry, strcspn(entry, "="));
}

void environment_put(struct text_list *environment, const char *entry)
{
	AUTO_FREE char *name = entry_name(entry);
	const char *equals = strchr(entry, '=');

	if (equals)
		environment_set(environment, name, equals + 1);
}

const char *environment_get(const struct text_list *environment, const char *name)
{
	char **entry = find_entry(environment, name);

	return entry ? *entry + strlen(name) + 1 : NULL;
}

/* Errors give a position, not the text, which may be a secret. */
static struct error *add_checked(struct text_list *environment, const char *name, const char *value,
				 size_t position)
{
	if (!value || !name[0] || strpbrk(name, "= \t\r\n"))
		return error_create(ERROR_INVALID, ENTRY_REMEDY,
				    "Line %zu of the environment is not NAME=VALUE", position);
	if (environment->count >= VARIABLE_LIMIT)
		return error_create(ERROR_INVALID,
				    "Set the rest in a script that starts the program.",
				    "The environment has more than %d variables", VARIABLE_LIMIT);
	environment_set(environment, name, value);
	return NULL;
}

static char *unquoted_value(const char *raw)
{
	char *value = text_trim(raw);
	size_t length = strlen(value);

	if (length >= 2 && strchr("\"'", value[0]) &&
	    strchr(value + 1, value[0]) == value + length - 1)
		text_replace(&value, memory_copy(value + 1, length - 2));
	return value;
}

static struct error *add_line(struct text_list *environment, const char *raw, size_t number)
{
	AUTO_FREE char *line = text_trim(raw);

	if (!line[0] || line[0] == '#')
		return NULL;

	const char *entry = text_starts_with(line, "export ") ? line + strlen("export ") : line;
	const char *equals = strchr(entry, '=');
	AUTO_FREE char *spaced_name = entry_name(entry);
	AUTO_FREE char *name = text_trim(spaced_name);
	AUTO_FREE char *value = equals ? unquoted_value(equals + 1) : NULL;

	return add_checked(environment, name, value, number);
}

struct error *environment_add_lines(struct text_list *environment, const char *lines)
{
	AUTO_FREE char *copy = text_copy(lines);
	char *rest = copy;
	size_t number = 0;

	for (const char *line; (line = strsep(&rest, "\n"));)
		TRY(add_line(environment, line, ++number));
	return NULL;
}

static struct error *add_exact_entry(struct text_list *environment, const char *entry,
				     size_t position)
{
	AUTO_FREE char *name = entry_name(entry ? entry : "");
	const char *equals = entry ? strchr(entry, '=') : NULL;

	return add_checked(environment, name, equals ? equals + 1 : NULL, position);
}

struct error *environment_add_json(struct text_list *environment, const json_t *json)
{
	const char *name;
	json_t *value;
	size_t index = 0;

	if (!json_is_object(json) && !json_is_array(json))
		return error_create(ERROR_INVALID, "Send one such as {\"LANG\": \"C\"}.",
				    "The environment must be an object of strings");
	json_array_foreach(json, index, value)
		TRY(add_exact_entry(environment, json_string_value(value), index + 1));
	json_object_foreach((json_t *)json, name, value) {
		if (!json_is_string(value))
			return error_create(ERROR_INVALID, "Put the value in quotes.",
					    "The value of %s is not a string", name);
		TRY(add_checked(environment, name, json_string_value(value), ++index));
	}
	return NULL;
}

json_t *environment_to_json(const struct text_list *environment)
{
	json_t *json = json_object();

	VECTOR_EACH(entry, environment) {
		size_t name_length = strcspn(*entry, "=");
		AUTO_FREE char *name = text_to_utf8(*entry, name_length);

		json_set_text(json, name, *entry + name_length + 1);
	}
	return json;
}
