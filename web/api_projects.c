/* Projects, and moving a task between them. */
#include "web/api_projects.h"

#include <inttypes.h>

#include "web/guard.h"
#include "web/handlers.h"
#include "web/task_json.h"

enum {
	NAME_LIMIT_CHARACTERS = 80
};

struct error *given_name_parse(const char *typed, const char *noun, char **out)
{
	AUTO_FREE char *name = text_as_seen(typed ? typed : "");
	AUTO_FREE char *printable = text_printable(name);

	if (!name[0] || text_equals(name, NO_PROJECT))
		return error_create(ERROR_INVALID, "Give it one.", "A %s needs a name", noun);
	if (text_count_characters(name) > NAME_LIMIT_CHARACTERS || !text_equals(name, printable))
		return error_create(ERROR_INVALID, "Choose a shorter or plainer one.",
				    "A %s's name is one line of up to %d characters", noun,
				    NAME_LIMIT_CHARACTERS);
	*out = TAKE(name);
	return NULL;
}

static struct error *check_is_text(const json_t *value, const char *noun)
{
	if (!value || json_is_null(value) || json_is_string(value))
		return NULL;
	return error_create(ERROR_INVALID, "Send a string.",
			    "The %s's name has the wrong JSON type", noun);
}

struct error *given_name_from_json(const json_t *value, const char *noun, char **out)
{
	TRY(check_is_text(value, noun));
	return given_name_parse(json_string_value(value), noun, out);
}

struct error *project_name_parse(const struct request *request, const char *typed, char **out)
{
	AUTO_FREE char *name = text_as_seen(typed ? typed : "");

	if (!name[0] || text_equals(name, NO_PROJECT))
		return NULL;
	TRY(error_with_field(catalog_check_project_room(request->server->catalog, name),
			     "project"));
	return error_with_field(given_name_parse(name, "project", out), "project");
}

struct error *project_name_from_json(const struct request *request, const json_t *value, char **out)
{
	TRY(error_with_field(check_is_text(value, "project"), "project"));
	return project_name_parse(request, json_string_value(value), out);
}

static json_t *project_to_json(const struct request *request, const struct project *project)
{
	json_t *json = json_object();

	json_set_integer(json, "id", project->id);
	json_set_text(json, "name", project->name);
	json_set_text(json, "owner", project->owner_name);
	json_set_integer(json, "created_at", project->created_at);
	json_set_integer(json, "tasks", project->task_count);
	json_set_bool(json, "can_manage", user_manages(&request->user, project->owner_id));
	return json;
}

struct error *api_list_projects(struct request *request, json_t **out)
{
	AUTO(project_list) struct project_list list = {0};

	TRY(catalog_list_projects(request->server->catalog, &list));

	json_t *projects = json_array();

	VECTOR_EACH(project, &list.projects)
		json_array_append_new(projects, project_to_json(request, project));
	*out = json_pack("{s:o}", "projects", projects);
	return NULL;
}

/* Reads a body that may hold only `field`. */
static struct error *read_only_field(const struct request *request, const char *field,
				     json_t **body)
{
	TRY(request_json(request, body));
	if (json_object_size(*body) == 1 && json_object_get(*body, field))
		return NULL;

	struct error *error = error_create(ERROR_INVALID, NULL,
					   "The request takes \"%s\" and nothing else", field);

	return error_with_field(error_with_remedy(error, "Send {\"%s\": \"NAME\"}.", field), field);
}

static struct error *read_name(const struct request *request, char **name)
{
	AUTO_JSON json_t *body = NULL;

	TRY(read_only_field(request, "name", &body));
	return error_with_field(
		given_name_from_json(json_object_get(body, "name"), "project", name), "name");
}

static struct error *describe_project(const struct request *request, int64_t id, json_t **out)
{
	AUTO(project) struct project project = {0};

	TRY(catalog_get_project(request->server->catalog, id, &project));
	*out = project_to_json(request, &project);
	return NULL;
}

struct error *api_create_project(struct request *request, json_t **out)
{
	AUTO_FREE char *name = NULL;
	int64_t id = 0;

	TRY(read_name(request, &name));
	TRY(catalog_add_project(request->server->catalog, name, request->user.id, &id));
	request_set_subject(request, "project %" PRId64 " (%s)", id, name);
	return describe_project(request, id, out);
}

struct error *api_rename_project(struct request *request, json_t **out)
{
	AUTO_FREE char *name = NULL;

	TRY(read_name(request, &name));
	request_set_subject(request, "%s to %s", request->subject, name);
	TRY(catalog_rename_project(request->server->catalog, request->project.id, name));
	return describe_project(request, request->project.id, out);
}

struct error *api_delete_project(struct request *request, json_t **out)
{
	(void)out;
	return catalog_remove_project(request->server->catalog, request->project.id);
}

struct error *api_move_task(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	AUTO_FREE char *name = NULL;

	TRY(read_only_field(request, "project", &body));
	TRY(project_name_from_json(request, json_object_get(body, "project"), &name));
	request_set_subject(request, "%s to %s", request->subject, name ? name : "no project");
	TRY(catalog_set_task_project(request->server->catalog, request->task.id, name,
				     request->user.id));
	return describe_task(request, request->task.id, out);
}
