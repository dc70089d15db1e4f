#include "agent/node/errand.h"

static void raise_fence(struct process_access *access, const struct node_limits *limits)
{
	AUTO_FREE char *accounts = node_limits_name_setting(limits, "accounts");
	AUTO_FREE char *system = node_limits_name_setting(limits, "allow-system");
	const char *first = geteuid() == 0 ? "" : "run the agent as root and ";

	process_access_fence(
		access, &limits->accounts,
		text_format("An admin can %sadd the account to %s, or switch on %s.", first,
			    accounts,
			    limits->config_path ? "`allow-system` there" : "--allow-system"),
		text_format("An admin can switch on %s.", system));
}

struct error *errand_init(struct errand *errand, const json_t *header,
			  const struct node_limits *limits)
{
	errand->job = (struct job){&errand->spec, &errand->account, &errand->access};
	if (limits->program_dirs.count) {
		errand->program_dirs_setting = node_limits_name_setting(limits, "program-dirs");
		errand->program_dirs =
			(struct program_dirs){&limits->program_dirs, errand->program_dirs_setting};
		errand->job.program_dirs = &errand->program_dirs;
	}
	TRY(account_lookup(json_get_text(header, "account"), &errand->account));
	process_access_init(&errand->access, json_object_get(header, "access"), &errand->account);
	if (!limits->allows_system)
		raise_fence(&errand->access, limits);
	return NULL;
}

struct error *errand_read_task(struct errand *errand, const json_t *header)
{
	TRY(task_spec_from_json(json_object_get(header, "task"), &errand->spec));
	TRY(task_spec_check_reach(&errand->spec, errand->access.is_admin));
	if (errand->access.is_everything || !task_spec_is_system_wide(&errand->spec))
		return NULL;
	return error_with_field(
		error_create(
			ERROR_FORBIDDEN, errand->access.system_remedy,
			"This node does not allow tasks on the whole system, CPUs or a cgroup"),
		task_spec_target_field(&errand->spec));
}

void errand_deinit(struct errand *errand)
{
	task_spec_deinit(&errand->spec);
	account_deinit(&errand->account);
	process_access_deinit(&errand->access);
	free(errand->program_dirs_setting);
}
