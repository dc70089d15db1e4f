/* Saving, listing and changing templates. template_use.c makes tasks from them. */
#include <inttypes.h>

#include "web/api_projects.h"
#include "web/guard.h"
#include "web/handlers.h"
#include "web/node_choice.h"

#define BODY_REMEDY                                                                                \
	"Send \"name\", and the fields of a task as \"spec\" or a task's id as \"task\"."

static json_t *template_to_json(const struct request *request, const struct task_template *saved)
{
	AUTO_FREE char *target = task_spec_describe_target(&saved->spec);
	bool can_manage = user_manages(&request->user, saved->owner_id);
	json_t *json = json_object();
	json_t *nodes = json_array();

	for (size_t i = 0; i < saved->nodes.count; i++)
		json_array_append_new(nodes, json_pack("{s:I, s:o}", "id",
						       (json_int_t)saved->nodes.items[i], "name",
						       json_text(saved->node_names.items[i])));
	json_set_integer(json, "id", saved->id);
	json_set_text(json, "name", saved->name);
	json_set_text(json, "target", target);
	json_set_text(json, "owner", saved->owner_name);
	json_set_integer(json, "changed_at", saved->changed_at);
	json_set_text(json, "changed_by", saved->changed_by);
	json_set_bool(json, "can_manage", can_manage);
	json_set_text(json, "project", saved->project_name);
	json_object_set_new(json, "nodes", nodes);
	json_object_set_new(
		json, "spec",
		task_spec_to_json(&saved->spec, can_manage ? SPEC_WHOLE : SPEC_WITHOUT_SECRETS));
	return json;
}

struct error *api_list_templates(struct request *request, json_t **out)
{
	AUTO(template_list) struct template_list list = {0};

	TRY(catalog_list_templates(request->server->catalog, &list));

	json_t *templates = json_array();

	VECTOR_EACH(saved, &list.templates)
		json_array_append_new(templates, template_to_json(request, saved));
	*out = json_pack("{s:o}", "templates", templates);
	return NULL;
}

struct error *api_get_template(struct request *request, json_t **out)
{
	*out = template_to_json(request, &request->saved_template);
	return NULL;
}

/* `fields` are as for a new task. */
static struct error *set_settings(const struct request *request, struct task_template *saved,
				  json_t *fields)
{
	task_spec_deinit(&saved->spec);
	text_replace(&saved->project_name, NULL);
	saved->nodes.count = 0;
	TRY(project_name_from_json(request, json_object_get(fields, "project"),
				   &saved->project_name));
	json_object_del(fields, "project");
	TRY(nodes_from_json(request->server->catalog, fields, &saved->nodes));
	return task_spec_from_json(fields, &saved->spec);
}

static struct error *copy_task(const struct request *request, struct task_template *saved,
			       const json_t *id)
{
	AUTO(task) struct task task = {0};

	if (!json_is_integer(id))
		return error_create(ERROR_INVALID, BODY_REMEDY, "A task is given by its id");
	TRY(catalog_get_task(request->server->catalog, json_integer_value(id), &task));
	if (!task.nodes.count)
		return error_create(ERROR_INVALID,
				    "Fill in the form for a new task, and save that.",
				    "A task of uploads has no settings to save");

	AUTO_JSON json_t *fields = task_spec_to_json(&task.spec, SPEC_WHOLE);
	bool has_same_reader =
		task.owner_id == saved->owner_id || saved->owner_id == request->user.id;

	/* The values must not reach anyone through the template who could not see them before. */
	if (!user_can_manage(&request->user, &task) || !has_same_reader)
		json_object_del(fields, "environment");
	json_set_text(fields, "project", task.project_name);
	json_object_set_new(fields, "nodes", id_list_to_json(&task.nodes));
	return set_settings(request, saved, fields);
}

static struct error *set_field(const struct request *request, struct task_template *saved,
			       const char *field, json_t *value)
{
	if (text_equals(field, "spec"))
		return set_settings(request, saved, value);
	if (text_equals(field, "task"))
		return error_with_field(copy_task(request, saved, value), field);
	if (!text_equals(field, "name"))
		return error_with_field(error_create(ERROR_INVALID, BODY_REMEDY,
						     "A template has no field \"%.80s\"", field),
					field);
	text_replace(&saved->name, NULL);
	return error_with_field(given_name_from_json(value, "template", &saved->name), field);
}

static struct error *save(struct request *request, struct task_template *saved, json_t **out)
{
	AUTO(task_template) struct task_template stored = {0};
	AUTO_JSON json_t *body = NULL;
	const char *field;
	json_t *value;

	TRY(request_json(request, &body));
	json_object_foreach(body, field, value)
		TRY(set_field(request, saved, field, value));
	if (!saved->name)
		TRY(set_field(request, saved, "name", NULL));

	int source_count = !!json_object_get(body, "spec") + !!json_object_get(body, "task");

	if (source_count > 1 || (!source_count && !saved->id))
		return error_with_field(
			error_create(ERROR_INVALID, BODY_REMEDY,
				     "A template takes its settings from one place"),
			"spec");
	text_replace(&saved->changed_by, text_copy(request->user.name));
	TRY(catalog_save_template(request->server->catalog, saved));
	request_set_subject(request, "template %" PRId64 " (%s)", saved->id, saved->name);
	TRY(catalog_get_template(request->server->catalog, saved->id, &stored));
	*out = template_to_json(request, &stored);
	return NULL;
}

struct error *api_create_template(struct request *request, json_t **out)
{
	AUTO(task_template) struct task_template saved = {.owner_id = request->user.id};

	return save(request, &saved, out);
}

struct error *api_change_template(struct request *request, json_t **out)
{
	return save(request, &request->saved_template, out);
}

struct error *api_delete_template(struct request *request, json_t **out)
{
	(void)out;
	return catalog_remove_template(request->server->catalog, request->saved_template.id);
}
