/* Projects, and moving a task between them. */
#include "web/api_projects.h"

#include "web/guard.h"
#include "web/handlers.h"
#include "web/task_json.h"

enum {
	NAME_LIMIT_CHARACTERS = 80
};

struct error *given_name_parse(const char *typed, const char *noun, char **out)
{
	AUTO_FREE char *name = text_trim(typed ? typed : "");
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
	AUTO_FREE char *name = text_trim(typed ? typed : "");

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
