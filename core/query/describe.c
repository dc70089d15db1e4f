#include "core/query/describe.h"

#include <string.h>

void describe_place(json_t *json, const struct profile *profile, uint32_t file, uint32_t line)
{
	json_set_text(json, "file", file_path(profile, file));
	json_object_set_new(json, "line", line ? json_integer(line) : json_null());
}

void describe_function(json_t *json, const struct profile *profile, uint32_t function)
{
	const struct function *row = &profile->functions.items[function];
	const struct module *module = function_module(profile, row);
	const char *signature = profile_string(profile, row->signature);

	json_set_text(json, "function", profile_string(profile, row->name));
	json_set_integer(json, "function_id", function);
	json_set_text(json, "signature", *signature ? signature : NULL);
	json_set_text(json, "module", profile_string(profile, module->name));
	describe_place(json, profile, row->file, row->line);
	json_set_bool(json, "kernel", module->kind == MODULE_KERNEL);
}

static const struct thread *thread_of(const struct profile *profile, uint32_t member)
{
	return member < profile->threads.count ? &profile->threads.items[member] : NULL;
}

void describe_process(json_t *json, const struct profile *profile, uint32_t thread)
{
	const struct thread *row = thread_of(profile, thread);

	json_set_text(json, "process", row ? profile_string(profile, row->process_name) : NULL);
	json_object_set_new(json, "pid", row ? json_integer(row->pid) : json_null());
	json_object_set_new(json, "execution",
			    row ? json_integer(row->execution + 1) : json_null());
}

void describe_thread(json_t *json, const struct profile *profile, uint32_t thread)
{
	const struct thread *row = thread_of(profile, thread);

	json_set_integer(json, "thread_id", thread);
	json_set_text(json, "thread", row ? profile_string(profile, row->name) : NULL);
	describe_process(json, profile, thread);
	json_object_set_new(json, "tid", row && row->tid ? json_integer(row->tid) : json_null());
}

bool function_fits(const struct profile *profile, uint32_t function, const char *search)
{
	const struct function *row = &profile->functions.items[function];

	return strcasestr(profile_string(profile, row->name), search) ||
	       strcasestr(profile_string(profile, function_module(profile, row)->name), search);
}

struct error *function_check(const struct profile *profile, uint32_t function)
{
	if (function < profile->functions.count)
		return NULL;
	return error_with_field(error_create(ERROR_NOT_FOUND,
					     "Take a function_id from this run's report.",
					     "The run has no function %u", function),
				"function");
}
