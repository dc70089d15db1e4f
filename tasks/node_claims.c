#include "tasks/node_claims.h"

#include <string.h>

#include "core/profile/node_protocol.h"

enum {
	NAME_LIMIT_BYTES = 256,
	TEXT_LIMIT_BYTES = 8192,
	LIST_LIMIT = 200,
	/* More than fit into a reply whole. */
	PROCESS_LIMIT = 50000,
	EVENT_LIMIT = 20000
};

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

static json_t *read_rows(const json_t *array, size_t limit, const struct member *members)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < json_array_size(array) && i < limit; i++) {
		if (json_is_object(json_array_get(array, i)))
			json_array_append_new(rows,
					      read_members(json_array_get(array, i), members));
	}
	return rows;
}

static json_t *cut_text(const json_t *value, size_t limit_bytes)
{
	const char *text = json_string_value(value);

	return text ? json_text_bytes(text, strnlen(text, limit_bytes)) : json_null();
}

static json_t *short_text(const json_t *value)
{
	return cut_text(value, NAME_LIMIT_BYTES);
}

static json_t *long_text(const json_t *value)
{
	return cut_text(value, TEXT_LIMIT_BYTES);
}

static json_t *sure_text(const json_t *value)
{
	return json_is_string(value) ? long_text(value) : json_string("");
}

static json_t *flag(const json_t *value)
{
	return json_is_boolean(value) ? json_boolean(json_is_true(value)) : json_null();
}

static json_t *sure_flag(const json_t *value)
{
	return json_boolean(json_is_true(value));
}

static json_t *count(const json_t *value)
{
	return json_is_integer(value) ? json_integer(json_integer_value(value)) : json_null();
}

static json_t *sure_count(const json_t *value)
{
	return json_integer(json_integer_value(value));
}

static json_t *quantity(const json_t *value)
{
	return json_is_number(value) ? json_quantity(json_number_value(value)) : json_null();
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

static json_t *machine(const json_t *value)
{
	static const struct member members[] = {
		{"hostname", short_text},  {"os", short_text},
		{"kernel", short_text},	   {"arch", short_text},
		{"cpu_model", short_text}, {"cpus", count},
		{"memory_bytes", count},   {"page_bytes", count},
		{"virtual", flag},	   {0},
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

static json_t *problems(const json_t *value)
{
	static const struct member members[] = {
		{"kind", sure_text},
		{"message", sure_text},
		{"remedy", long_text},
		{"command", long_text},
		{0},
	};

	return read_rows(value, LIST_LIMIT, members);
}

static json_t *check_status(const json_t *value)
{
	const char *status = json_string_value(value);
	bool is_known = text_equals(status, "ok") || text_equals(status, "limited");

	return json_string(is_known ? status : "unavailable");
}

static json_t *checks(const json_t *value)
{
	static const struct member members[] = {
		{"name", sure_text},   {"status", check_status}, {"detail", long_text},
		{"remedy", long_text}, {"command", long_text},	 {0},
	};

	return read_rows(value, LIST_LIMIT, members);
}

static json_t *processes(const json_t *value)
{
	static const struct member members[] = {
		{"pid", sure_count},	   {"parent", sure_count},  {"user", short_text},
		{"name", sure_text},	   {"command", long_text},  {"cpu_s", quantity},
		{"cpu_share", quantity},   {"memory_bytes", count}, {"threads", sure_count},
		{"container", short_text}, {"unit", short_text},    {"container_id", short_text},
		{"cgroup", long_text},	   {"started_at", count},   {0},
	};

	return read_rows(value, PROCESS_LIMIT, members);
}

/* What categories, metrics and events have in common. */
#define COUNTABILITY                                                                               \
	{"name", sure_text}, {"meaning", long_text}, {"available", sure_flag},                     \
		{"reason", long_text},                                                             \
	{                                                                                          \
		"can_simulate", sure_flag                                                          \
	}

static json_t *categories(const json_t *value)
{
	static const struct member members[] = {COUNTABILITY, {"label", sure_text}, {0}};

	return read_rows(value, EVENT_LIMIT, members);
}

static json_t *metrics(const json_t *value)
{
	static const struct member members[] = {
		COUNTABILITY,
		{"category", sure_text},
		{"label", sure_text},
		{"unit", sure_text},
		{"formula", sure_text},
		{"events", short_list},
		{0},
	};

	return read_rows(value, EVENT_LIMIT, members);
}

static json_t *events(const json_t *value)
{
	static const struct member members[] = {COUNTABILITY, {"kind", sure_text}, {0}};

	return read_rows(value, EVENT_LIMIT, members);
}

static json_t *simulation(const json_t *value)
{
	static const struct member members[] = {
		{"available", sure_flag}, {"reason", long_text}, {"remedy", long_text}, {0}};

	return read_members(value, members);
}

json_t *node_answer_read(const char *type, json_t *untrusted)
{
	static const struct member doctor[] = {
		{"machine", machine},
		{"account", short_text},
		{"can_sample", sure_flag},
		{"can_sample_kernel", sure_flag},
		{"has_pmu", flag},
		{"problems", problems},
		{"checks", checks},
		{"limits", limits},
		{0},
	};
	static const struct member process_list[] = {
		{"processes", processes},
		{"left_out", sure_count},
		{"can_sample_system", sure_flag},
		{0},
	};
	static const struct member countable[] = {
		{"cpu", short_text},
		{"sets", short_list},
		{"has_pmu", sure_flag},
		{"counts_kernel", sure_flag},
		{"simulation", simulation},
		{"categories", categories},
		{"metrics", metrics},
		{"events", events},
		{0},
	};

	if (text_equals(type, NODE_EVENTS))
		return read_members(untrusted, countable);
	if (text_equals(type, NODE_DOCTOR))
		return read_members(untrusted, doctor);
	if (text_equals(type, NODE_PROCESSES))
		return read_members(untrusted, process_list);
	return json_incref(untrusted);
}

struct error *node_error_read(const json_t *untrusted)
{
	static const struct member members[] = {
		{"kind", short_text},
		{"message", long_text},
		{"remedy", long_text},
		{"field", short_text},
		{0},
	};
	AUTO_JSON json_t *json = read_members(untrusted, members);
	struct error *error = error_from_json(json);

	/* A node is not trusted to say that a user's login has ended, which would log them out. */
	if (error->kind == ERROR_UNAUTHENTICATED)
		error->kind = ERROR_FORBIDDEN;
	return error;
}
