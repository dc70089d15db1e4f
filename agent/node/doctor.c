#include "agent/node/doctor.h"

#include "agent/node/checklist.h"
#include "agent/process/descriptors.h"
#include "agent/process/machine.h"

/* Each hides those after it, so only the first that fails is a problem. */
static const struct {
	const char *check;
	const char *kind;
} essentials[] = {
	{CHECK_USER_SAMPLING, "perf-not-allowed"},
	{CHECK_KERNEL_SAMPLING, "kernel-not-allowed"},
	{CHECK_KERNEL_SYMBOLS, "kernel-symbols-hidden"},
};

static json_t *list_problems(const json_t *checks)
{
	for (size_t i = 0; i < ARRAY_LENGTH(essentials); i++) {
		const json_t *check = check_find(checks, essentials[i].check);

		if (!check_is_ok(checks, essentials[i].check))
			return json_pack("[{s:s, s:O, s:O, s:O}]", "kind", essentials[i].kind,
					 "message", json_object_get(check, "detail"), "remedy",
					 json_object_get(check, "remedy"), "command",
					 json_object_get(check, "command"));
	}
	return json_array();
}

void doctor_examine(const struct account *account, const struct process_access *access,
		    json_t *result)
{
	json_t *checks = json_array();

	json_object_set_new(result, "machine", machine_describe());
	descriptors_raise_limit();
	sampling_checks_add(checks, access);
	wait_checks_add(checks, account);
	counter_checks_add(checks, access);
	system_checks_add(checks);
	json_set_text(result, "account", account->name);
	json_set_bool(result, "can_sample", check_is_ok(checks, CHECK_USER_SAMPLING));
	json_set_bool(result, "can_sample_kernel", check_is_ok(checks, CHECK_KERNEL_SAMPLING));
	json_set_bool(result, "has_pmu", check_is_ok(checks, CHECK_COUNTERS));
	json_object_set_new(result, "problems", list_problems(checks));
	json_object_set_new(result, "checks", checks);
}

void doctor_add_limits(const struct job *job, const struct error *refusal, json_t *result)
{
	json_t *checks = json_object_get(result, "checks");

	if (job->program_dirs) {
		AUTO(error) struct error *limit = program_dirs_refusal(
			job->program_dirs, "Programs are checked as they start");

		check_limited(checks, "Programs", limit->remedy, NULL, "%s", limit->message);
	}
	if (!refusal)
		return;
	check_unavailable(checks, "Your account", refusal->remedy, NULL, "%s", refusal->message);
	json_set_bool(result, "can_sample", false);
	json_object_set_new(result, "problems",
			    json_pack("[{s:s, s:o, s:o, s:n}]", "kind", DOCTOR_ACCOUNT_REFUSED,
				      "message", json_text(refusal->message), "remedy",
				      json_text(refusal->remedy), "command"));
}
