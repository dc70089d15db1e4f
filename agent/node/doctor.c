#include "agent/node/doctor.h"

#include <fcntl.h>
#include <string.h>

#include "agent/binary/kernel_symbols.h"
#include "agent/perf/access.h"
#include "agent/process/machine.h"
#include "core/profile/problem.h"

static void give_last_problem_command(json_t *problems, const char *command)
{
	json_set_text(json_array_get(problems, json_array_size(problems) - 1), "command", command);
}

static void report_no_sampling(const struct error *error, json_t *problems)
{
	bool is_paranoid = strstr(error->remedy, ALLOW_USER_SAMPLES_COMMAND);

	problem_add(problems, "perf-not-allowed",
		    is_paranoid ? "Allow them until the next boot with this command."
				: error->remedy,
		    "%s", error->message);
	give_last_problem_command(problems, is_paranoid ? ALLOW_KERNEL_SAMPLES_COMMAND : NULL);
}

static void examine_kernel(const struct perf_abilities *abilities, json_t *problems)
{
	if (!abilities->can_sample_kernel) {
		problem_add(
			problems, "kernel-not-allowed",
			"User mode works. Allow kernel samples until the next boot with this "
			"command.",
			"kernel.perf_event_paranoid is %d, so time in the kernel cannot be sampled",
			perf_paranoid_level());
		give_last_problem_command(problems, ALLOW_KERNEL_SAMPLES_COMMAND);
		return;
	}

	struct kernel_symbols *symbols =
		kernel_symbols_create(open("/proc/kallsyms", O_RDONLY | O_CLOEXEC));

	if (!kernel_symbols_are_visible(symbols)) {
		problem_add(problems, "kernel-symbols-hidden",
			    "Show them until the next boot with this command.",
			    "/proc/kallsyms hides addresses, so kernel functions have no names");
		give_last_problem_command(problems, "sudo sysctl kernel.kptr_restrict=0");
	}
	kernel_symbols_destroy(symbols);
}

void doctor_examine(const struct account *account, json_t *result)
{
	struct perf_abilities abilities = {0};
	AUTO(error) struct error *error = perf_abilities_probe(&abilities);
	json_t *problems = json_array();

	if (error)
		report_no_sampling(error, problems);
	else
		examine_kernel(&abilities, problems);
	json_object_set_new(result, "machine", machine_describe());
	json_set_text(result, "account", account->name);
	json_set_bool(result, "can_sample", !error);
	json_set_bool(result, "can_sample_kernel", abilities.can_sample_kernel);
	json_set_bool(result, "has_pmu", abilities.has_cycles);
	json_object_set_new(result, "problems", problems);
}
