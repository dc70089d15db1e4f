#include "tasks/recorded_run.h"

#include "core/base/clock.h"
#include "core/profile/facts.h"
#include "core/profile/task_options.h"
#include "core/query/executions.h"
#include "core/query/system/machine_use.h"

/* The start of the year 10000. */
#define DATE_LIMIT_MS 253402300800000

void recorded_run_spec(const struct profile *profile, struct task_spec *spec)
{
	const json_t *fact = json_object_get(profile->facts, "task");

	task_spec_init(spec);
	for (size_t i = 0; i < task_option_count; i++) {
		const json_t *value = json_object_get(fact, task_options[i].field);

		if (value && task_options[i].kind != OPTION_ENVIRONMENT)
			error_destroy(task_option_set_json(&task_options[i], value, spec));
	}
}

static double elapsed_seconds(const struct profile *profile)
{
	double elapsed_ns = profile->executions.count ? 0 : NAN;

	VECTOR_EACH(execution, &profile->executions)
		elapsed_ns += time_if_known(execution->elapsed_ns);
	return isnan(elapsed_ns) ? -1 : elapsed_ns / NS_PER_S;
}

struct run_status recorded_run_status(const struct profile *profile)
{
	struct execution telling = execution_telling(profile);
	int64_t started_at = json_get_integer(json_object_get(profile->facts, "run"), "started_at");

	return (struct run_status){
		.state = telling.ending == ENDING_STOPPED ? RUN_STOPPED : RUN_DONE,
		.started_at = started_at > 0 && started_at < DATE_LIMIT_MS ? started_at : 0,
		.has_data = true,
		.elapsed_s = elapsed_seconds(profile),
		.samples = profile_is_system(profile) || facts_are_summed(profile->facts)
				   ? -1
				   : (int64_t)profile->samples.count,
		.finished_executions = (int64_t)executions_finished(profile),
		.ending = telling.ending,
		.exit_status = telling.status,
	};
}
