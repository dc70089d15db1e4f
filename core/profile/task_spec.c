#include "core/profile/task_spec.h"

#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/base/words.h"
#include "core/profile/task_options.h"

const char *const target_kind_names[TARGET_KIND_COUNT] = {"launch", "attach", "system"};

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
	if (spec->analysis == ANALYSIS_MEMORY &&
	    json_is_null(json_object_get(json, "frequency_hz") ?: json_null()))
		spec->frequency_hz = MEMORY_FREQUENCY_HZ;
	task_spec_fit_analysis(spec);
	return task_spec_check(spec);
}

void task_spec_fit_analysis(struct task_spec *spec)
{
	for (size_t i = 0; i < task_option_count; i++) {
		if (!task_option_applies(&task_options[i], spec->analysis))
			task_option_reset(&task_options[i], spec);
	}
	if (spec->analysis == ANALYSIS_SYSTEM)
		spec->system = !spec->command.count || !spec->command.items[0][0];
}

/* The field that names each given target. */
static void list_targets(const struct task_spec *spec, struct text_list *fields)
{
	if (spec->command.count && spec->command.items[0][0])
		text_list_add(fields, "command");
	if (spec->pids.count)
		text_list_add(fields, "pids");
	if (spec->process_name)
		text_list_add(fields, "process_name");
	if (spec->container)
		text_list_add(fields, "container");
	if (spec->unit)
		text_list_add(fields, "unit");
	if (spec->cgroup || spec->cpus.count || spec->system)
		text_list_add(fields, spec->cgroup ? "cgroup" : spec->system ? "system" : "cpus");
}

static struct error *invalid(const char *field, const char *message, const char *remedy)
{
	return error_with_field(error_create(ERROR_INVALID, remedy, "%s", message), field);
}

struct error *task_spec_check(const struct task_spec *spec)
{
	AUTO(text_list) struct text_list targets = {0};
	bool is_launch = task_spec_target(spec) == TARGET_LAUNCH;

	list_targets(spec, &targets);
	if (targets.count == 0)
		return invalid("command", "No application was given",
			       "Give the path of the program to profile, or another target.");
	if (targets.count > 1) {
		AUTO_FREE char *message = text_format("A task has one target, not both %s and %s",
						      targets.items[0], targets.items[1]);

		return invalid(targets.items[1], message, "Leave one of them out.");
	}
	if (is_launch && spec->while_command)
		return invalid("while_command",
			       "A launched program needs no command to run beside it",
			       "Attach to a running process, or leave this out.");
	if (!is_launch && spec->arguments)
		return invalid("arguments", "Only a launched program takes arguments",
			       "Leave them out.");
	if (!is_launch && spec->simulate)
		return invalid("simulate", "Only a launched program can be simulated",
			       "Give the program's path in place of a running process.");
	if (spec->analysis == ANALYSIS_MEMORY && spec->range == RANGE_KERNEL)
		return invalid("range", "A memory analysis looks at user mode",
			       "Choose user mode, or both.");
	if (spec->simulate && spec->delay_s > 0)
		return invalid("delay_s", "A simulation counts from the program's start",
			       "Leave out the start delay.");
	if (spec->simulate && spec->range == RANGE_KERNEL)
		return invalid("range", "The kernel cannot be simulated", "Choose user mode.");
	if (!is_launch && spec->repeat > 1 && !spec->while_command && spec->duration_s == 0)
		return invalid("repeat", "A recording that never ends cannot be repeated",
			       "Give it a duration, or a command to record while.");
	return NULL;
}

enum target_kind task_spec_target(const struct task_spec *spec)
{
	if (spec->pids.count || spec->process_name || spec->container || spec->unit)
		return TARGET_ATTACH;
	return spec->system || spec->cpus.count || spec->cgroup ? TARGET_SYSTEM : TARGET_LAUNCH;
}

const char *task_spec_target_field(const struct task_spec *spec)
{
	AUTO(text_list) struct text_list targets = {0};

	list_targets(spec, &targets);
	return targets.count ? task_option_by_field(targets.items[0])->field : "command";
}

bool task_spec_is_system_wide(const struct task_spec *spec)
{
	return spec->analysis == ANALYSIS_SYSTEM || task_spec_target(spec) == TARGET_SYSTEM;
}

struct error *task_spec_check_reach(const struct task_spec *spec, bool may_sample_everything)
{
	if (may_sample_everything || !task_spec_is_system_wide(spec))
		return NULL;
	if (spec->analysis == ANALYSIS_SYSTEM)
		return error_with_field(
			error_create(
				ERROR_FORBIDDEN, "Choose another analysis, or ask an admin.",
				"Only admins can run a system analysis, as it lists every process"),
			"analysis");
	return error_with_field(
		error_create(ERROR_FORBIDDEN, "Attach to your own processes, or ask an admin.",
			     "Only admins can sample the whole system, CPUs or a cgroup"),
		task_spec_target_field(spec));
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
	const char *quoted = spec->while_command ? spec->while_command : spec->arguments;

	VECTOR_EACH(word, &spec->command)
		text_list_add(argv, *word);
	/* The quoting was checked when the option was set. */
	if (quoted)
		error_destroy(words_split(quoted, home, argv));
}

static char *describe_attached(const struct task_spec *spec)
{
	AUTO_FREE char *pids = number_list_format(&spec->pids);

	if (spec->container)
		return text_format("container %s", spec->container);
	if (spec->unit)
		return text_format("unit %s", spec->unit);
	if (spec->process_name)
		return text_format("processes named %s", spec->process_name);
	return text_format("%s %s", spec->pids.count == 1 ? "process" : "processes", pids);
}

static char *describe_system(const struct task_spec *spec)
{
	AUTO_FREE char *cpus = number_list_format(&spec->cpus);
	const char *noun = spec->cpus.count == 1 ? "CPU" : "CPUs";

	if (spec->cgroup && spec->cpus.count)
		return text_format("cgroup %s on %s %s", spec->cgroup, noun, cpus);
	if (spec->cgroup)
		return text_format("cgroup %s", spec->cgroup);
	return spec->cpus.count ? text_format("%s %s", noun, cpus) : text_copy("the whole system");
}

char *task_spec_describe_target(const struct task_spec *spec)
{
	if (task_spec_target(spec) == TARGET_ATTACH)
		return describe_attached(spec);
	if (task_spec_target(spec) == TARGET_SYSTEM)
		return describe_system(spec);

	AUTO_FREE char *command = words_join(&spec->command);

	return spec->arguments ? text_format("%s %s", command, spec->arguments) : TAKE(command);
}

char *task_spec_title(const struct task_spec *spec)
{
	if (spec->name || spec->process_name)
		return text_copy(spec->name ? spec->name : spec->process_name);
	if (spec->command.count)
		return text_copy(path_base(spec->command.items[0]));
	return task_spec_describe_target(spec);
}

json_t *work_to_json(double count, const char *unit)
{
	if (count <= 0)
		return json_null();
	return json_pack("{s:o, s:o}", "count", json_quantity(count), "unit",
			 json_text(unit ? unit : "units"));
}
