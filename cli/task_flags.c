#include "cli/task_flags.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/words.h"
#include "core/profile/environment.h"
#include "core/profile/task_options.h"

static char *help_of(const struct task_option *option)
{
	struct buffer help = {0};

	for (const struct option_choice *choice = option->choices; choice && choice->value;
	     choice++)
		buffer_format(&help, "%s%s%s", choice->value,
			      choice == option->choices ? " (default)" : "",
			      choice[1].value ? ", " : ". ");
	buffer_append_text(&help, option->help);
	if (option->fallback > 0)
		buffer_format(&help, " The default is %g.", option->fallback);
	return buffer_take(&help);
}

void task_flags_init(struct task_flags *set, const struct flag *own)
{
	set->values = NEW_ARRAY(struct text_list, task_option_count);
	for (; own->name; own++)
		VECTOR_PUSH(&set->flags, *own);
	for (size_t i = 0; i < task_option_count; i++) {
		const struct task_option *option = &task_options[i];

		if (!option->flag)
			continue;
		text_list_adopt(&set->helps, help_of(option));
		VECTOR_PUSH(&set->flags, (struct flag){
						 .name = option->flag,
						 .placeholder = option->placeholder,
						 .help = VECTOR_LAST(&set->helps),
						 .values = &set->values[i],
					 });
	}
	VECTOR_PUSH(&set->flags, (struct flag){0});
}

void task_flags_deinit(struct task_flags *set)
{
	for (size_t i = 0; set->values && i < task_option_count; i++)
		text_list_deinit(&set->values[i]);
	free(set->values);
	text_list_deinit(&set->helps);
	vector_deinit(&set->flags);
}

static struct error *apply_value(const struct task_option *option, const char *value,
				 struct task_spec *spec)
{
	if (option->kind == OPTION_SWITCH)
		return task_option_set_text(option, "true", spec);
	if (option->kind != OPTION_ENVIRONMENT)
		return task_option_set_text(option, value, spec);
	/* The shell has dealt with quotes and spaces already, so the value is taken as it is. */
	if (value[0] == '=' || !strchr(value, '='))
		return error_create(ERROR_INVALID, "Write --env NAME=VALUE.",
				    "\"%s\" is not NAME=VALUE", value);
	environment_put(&spec->environment, value);
	return NULL;
}

/* Whoever types --pid expects figures of that process, so it must not be dropped quietly. */
static struct error *refuse_foreign_flags(const struct task_flags *set,
					  const struct task_spec *spec)
{
	for (size_t i = 0; i < task_option_count; i++) {
		const struct task_option *option = &task_options[i];
		bool is_target = option->targets & (1U << TARGET_ATTACH | 1U << TARGET_SYSTEM);

		if (!set->values[i].count || task_option_applies(option, spec->analysis))
			continue;
		return error_create(ERROR_INVALID,
				    is_target ? "Leave it out to watch the whole machine, or "
						"choose another --analysis for that target."
					      : "Leave it out, or choose another --analysis.",
				    "--%s does not apply to a %s analysis", option->flag,
				    task_option_choice_name("analysis", spec->analysis));
	}
	return NULL;
}

struct error *task_flags_apply(const struct task_flags *set, struct task_spec *spec)
{
	for (size_t i = 0; i < task_option_count; i++) {
		VECTOR_EACH(value, &set->values[i]) {
			struct error *error = apply_value(&task_options[i], *value, spec);

			if (!error)
				continue;
			text_replace(&error->message,
				     text_format("--%s: %s", task_options[i].flag, error->message));
			return error;
		}
	}
	if (spec->analysis == ANALYSIS_MEMORY &&
	    !set->values[task_option_by_field("frequency_hz") - task_options].count)
		spec->frequency_hz = MEMORY_FREQUENCY_HZ;
	return refuse_foreign_flags(set, spec);
}

void task_flags_give_command_to_while(struct task_spec *spec)
{
	bool needs_command =
		task_spec_target(spec) == TARGET_LAUNCH && spec->analysis != ANALYSIS_SYSTEM;

	if (!spec->while_command || needs_command)
		return;

	AUTO_FREE char *rest = words_join(&spec->command);
	AUTO_FREE char *line = text_format(
		"%s %s", text_equals(spec->while_command, "--") ? "" : spec->while_command, rest);

	text_list_deinit(&spec->command);
	text_replace(&spec->while_command, text_trim(line));
	if (!spec->while_command[0])
		text_replace(&spec->while_command, NULL);
}
