#include "core/profile/task_spec.h"

#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/base/words.h"
#include "core/profile/task_options.h"

void task_spec_init(struct task_spec *spec)
{
	*spec = (struct task_spec){0};
	for (size_t i = 0; i < task_option_count; i++)
		task_option_reset(&task_options[i], spec);
}

void task_spec_deinit(struct task_spec *spec)
{
	for (size_t i = 0; i < task_option_count; i++)
		task_option_reset(&task_options[i], spec);
}

static struct error *unknown_field(const char *field)
{
	AUTO(buffer) struct buffer known = {0};

	for (size_t i = 0; i < task_option_count; i++)
		buffer_format(&known, "%s%s", i ? ", " : "", task_options[i].field);

	struct error *error =
		error_create(ERROR_INVALID, NULL, "A task has no field \"%s\"", field);

	error_with_remedy(error, "The fields are: %s.", buffer_text(&known));
	return error_with_field(error, field);
}

struct error *task_spec_from_json(const json_t *json, struct task_spec *spec)
{
	const char *field;
	json_t *value;

	task_spec_init(spec);
	if (!json_is_object(json))
		return error_create(ERROR_INVALID,
				    "Send one such as {\"command\": [\"/opt/app\"]}.",
				    "A task must be a JSON object");
	json_object_foreach((json_t *)json, field, value) {
		const struct task_option *option = task_option_by_field(field);

		if (!option)
			return unknown_field(field);
		TRY(task_option_set_json(option, value, spec));
	}
	return task_spec_check(spec);
}

struct error *task_spec_check(const struct task_spec *spec)
{
	if (spec->command.count && spec->command.items[0][0])
		return NULL;
	return error_with_field(error_create(ERROR_INVALID,
					     "Give the path of the program to profile.",
					     "No application was given"),
				"command");
}

json_t *task_spec_to_json(const struct task_spec *spec, enum spec_secrecy secrecy)
{
	json_t *json = json_object();

	for (size_t i = 0; i < task_option_count; i++)
		json_object_set_new(json, task_options[i].field,
				    task_option_get_json(&task_options[i], spec));
	if (secrecy == SPEC_WHOLE)
		return json;

	json_t *names = json_array();
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(json, "environment"), name, value)
		json_array_append_new(names, json_text(name));
	json_object_del(json, "environment");
	json_object_set_new(json, "environment_names", names);
	return json;
}

void task_spec_argv(const struct task_spec *spec, const char *home, struct text_list *argv)
{
	VECTOR_EACH(word, &spec->command)
		text_list_add(argv, *word);
	/* The quoting was checked when the option was set. */
	if (spec->arguments)
		error_destroy(words_split(spec->arguments, home, argv));
}

char *task_spec_describe_target(const struct task_spec *spec)
{
	AUTO_FREE char *command = words_join(&spec->command);

	return spec->arguments ? text_format("%s %s", command, spec->arguments) : TAKE(command);
}

char *task_spec_title(const struct task_spec *spec)
{
	if (spec->name)
		return text_copy(spec->name);
	return text_copy(spec->command.count ? path_base(spec->command.items[0]) : "");
}
