#include "agent/node/limits.h"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>

#include "agent/process/account.h"

void node_limits_deinit(struct node_limits *limits)
{
	text_list_deinit(&limits->accounts);
	text_list_deinit(&limits->program_dirs);
	text_replace(&limits->config_path, NULL);
}

static json_t *accounts_to_json(const struct node_limits *limits)
{
	AUTO(account) struct account own = {0};

	if (geteuid() == 0)
		return limits->is_built_in ? json_null() : json_text_list(&limits->accounts);
	account_current(&own);
	return json_pack("[o]", json_text(own.name));
}

json_t *node_limits_to_json(const struct node_limits *limits)
{
	return json_pack("{s:o, s:b, s:o}", "accounts", accounts_to_json(limits), "allows_system",
			 limits->allows_system, "program_dirs",
			 json_text_list(&limits->program_dirs));
}

void node_limits_list_warnings(const struct node_limits *limits, struct text_list *warnings)
{
	struct stat status;

	if (geteuid() == 0 && !limits->is_built_in && !limits->accounts.count)
		text_list_add(warnings, "This agent acts as no account yet, so it takes no task. "
					"Start it with --accounts NAME,@GROUP.");
	VECTOR_EACH(entry, &limits->accounts) {
		if ((*entry)[0] == '@' ? !getgrnam(*entry + 1) : !getpwnam(*entry))
			text_list_adopt(warnings,
					text_format("This machine has no %s yet.", *entry));
	}
	VECTOR_EACH(folder, &limits->program_dirs) {
		if (stat(*folder, &status) != 0 || !S_ISDIR(status.st_mode))
			text_list_adopt(warnings,
					text_format("There is no folder %s yet.", *folder));
	}
}
