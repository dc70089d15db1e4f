#include "tasks/node_about.h"

#include <string.h>

enum {
	TEXT_LIMIT_BYTES = 256,
	LIST_LIMIT = 200
};

static json_t *short_text(const json_t *value)
{
	const char *text = json_string_value(value);

	return text ? json_text_bytes(text, strnlen(text, TEXT_LIMIT_BYTES)) : json_null();
}

static json_t *flag(const json_t *value)
{
	return json_is_boolean(value) ? json_boolean(json_is_true(value)) : json_null();
}

static json_t *count(const json_t *value)
{
	return json_is_integer(value) ? json_integer(json_integer_value(value)) : json_null();
}

static json_t *short_list(const json_t *value)
{
	if (!json_is_array(value))
		return json_null();

	json_t *list = json_array();

	for (size_t i = 0; i < json_array_size(value) && i < LIST_LIMIT; i++) {
		if (json_is_string(json_array_get(value, i)))
			json_array_append_new(list, short_text(json_array_get(value, i)));
	}
	return list;
}

struct member {
	const char *name; /* NULL ends a list */
	json_t *(*read)(const json_t *value);
};

static json_t *read_members(const json_t *object, const struct member *members)
{
	if (!json_is_object(object))
		return json_null();

	json_t *copy = json_object();

	for (const struct member *member = members; member->name; member++)
		json_object_set_new(copy, member->name,
				    member->read(json_object_get(object, member->name)));
	return copy;
}

static json_t *machine(const json_t *value)
{
	static const struct member members[] = {
		{"hostname", short_text}, {"os", short_text},	     {"kernel", short_text},
		{"arch", short_text},	  {"cpu_model", short_text}, {"cpus", count},
		{"memory_bytes", count},  {"virtual", flag},	     {0},
	};

	return read_members(value, members);
}

static json_t *limits(const json_t *value)
{
	static const struct member members[] = {
		{"accounts", short_list},
		{"allows_system", flag},
		{"program_dirs", short_list},
		{0},
	};

	return read_members(value, members);
}

json_t *node_about_read(const json_t *untrusted)
{
	static const struct member members[] = {
		{"version", short_text},     {"boot_id", short_text}, {"account", short_text},
		{"machine", machine},	     {"limits", limits},      {"can_sample", flag},
		{"can_sample_kernel", flag}, {"has_pmu", flag},	      {0},
	};

	return read_members(untrusted, members);
}
