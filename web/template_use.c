#include "web/template_use.h"

#include "core/profile/environment.h"
#include "core/profile/task_options.h"
#include "web/api_projects.h"
#include "web/guard.h"

/* The fields that name a target, each with the kind that it makes. */
static const struct target_field {
	const char *name;
	enum target_kind kind;
} target_fields[] = {
	{"command", TARGET_LAUNCH},   {"pids", TARGET_ATTACH},	 {"process_name", TARGET_ATTACH},
	{"container", TARGET_ATTACH}, {"unit", TARGET_ATTACH},	 {"system", TARGET_SYSTEM},
	{"cpus", TARGET_SYSTEM},      {"cgroup", TARGET_SYSTEM},
};

static bool says_something(const json_t *value)
{
	return json_string_length(value) || json_array_size(value) || json_is_number(value) ||
	       json_is_true(value);
}

/* CPUs and a cgroup narrow each other down. Any other target stands alone. */
static void drop_other_targets(json_t *saved, enum target_kind kind)
{
	for (size_t i = 0; i < ARRAY_LENGTH(target_fields); i++) {
		if (kind != TARGET_SYSTEM || target_fields[i].kind != TARGET_SYSTEM)
			json_object_del(saved, target_fields[i].name);
	}
	json_object_del(saved, kind == TARGET_LAUNCH ? "while_command" : "arguments");
}

static void make_way_for_target(json_t *saved, const json_t *fields)
{
	for (size_t i = 0; i < ARRAY_LENGTH(target_fields); i++) {
		if (says_something(json_object_get(fields, target_fields[i].name)))
			drop_other_targets(saved, target_fields[i].kind);
	}
	/* An array is a whole command line. A string only names another program. */
	if (json_array_size(json_object_get(fields, "command")))
		json_object_del(saved, "arguments");
}

static struct error *withheld_environment(const struct task_template *saved)
{
	AUTO_JSON json_t *environment = environment_to_json(&saved->spec.environment);
	AUTO(buffer) struct buffer names = {0};
	const char *name;
	json_t *value;

	json_object_foreach(environment, name, value)
		buffer_format(&names, "%s%s", names.size ? ", " : "", name);
	return error_create(
		ERROR_INVALID,
		"Give values of your own in \"environment\", or {} to run without them.",
		"The template sets %.300s, whose values are only for %s and admins",
		buffer_text(&names), saved->owner_name);
}

/* Running without the variables would measure something else, so that must be asked for. */
static struct error *merge_environment(const struct request *request,
				       const struct task_template *saved, json_t *fields)
{
	const json_t *given = json_object_get(fields, "environment");
	bool is_given = given && !json_is_null(given);
	AUTO(task_spec) struct task_spec merged = {0};

	if (!user_manages(&request->user, saved->owner_id))
		return is_given || !saved->spec.environment.count ? NULL
								  : withheld_environment(saved);
	VECTOR_EACH(entry, &saved->spec.environment)
		text_list_add(&merged.environment, *entry);
	if (is_given)
		TRY(task_option_set_json(task_option_by_field("environment"), given, &merged));
	json_object_set_new(fields, "environment", environment_to_json(&merged.environment));
	return NULL;
}

static struct error *find_template(const struct request *request, const json_t *value,
				   struct task_template *out)
{
	AUTO_FREE char *name = NULL;

	TRY(given_name_from_json(value, "template", &name));

	struct error *error = catalog_find_template(request->server->catalog, name, out);

	if (error && error->kind == ERROR_NOT_FOUND)
		error->kind = ERROR_INVALID;
	return error;
}

struct error *template_fill_in(const struct request *request, json_t *fields)
{
	AUTO_JSON json_t *name = json_incref(json_object_get(fields, "template"));
	AUTO(task_template) struct task_template saved = {0};

	json_object_del(fields, "template");
	if (!name || json_is_null(name))
		return NULL;
	TRY(error_with_field(find_template(request, name, &saved), "template"));
	TRY(error_with_field(merge_environment(request, &saved, fields), "environment"));

	AUTO_JSON json_t *defaults = task_spec_to_json(&saved.spec, SPEC_WHOLE);

	json_object_del(defaults, "environment");
	make_way_for_target(defaults, fields);
	json_set_text(defaults, "project", saved.project_name);
	if (!json_object_get(fields, "node"))
		json_object_set_new(defaults, "nodes", id_list_to_json(&saved.nodes));
	json_object_update_missing(fields, defaults);
	return NULL;
}
