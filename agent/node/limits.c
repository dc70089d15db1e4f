#include "agent/node/limits.h"

#include <sys/stat.h>

#include "agent/process/account_list.h"
#include "agent/process/program_dirs.h"

void node_limits_deinit(struct node_limits *limits)
{
	text_list_deinit(&limits->accounts);
	text_list_deinit(&limits->program_dirs);
	text_replace(&limits->config_path, NULL);
}

char *node_limits_name_setting(const struct node_limits *limits, const char *name)
{
	const char *whose = limits->is_built_in ? "server" : "agent";

	if (limits->config_path)
		return text_format("`%s` in the %s's %s", name, whose, limits->config_path);
	return text_format("the %s's --%s option", whose, name);
}

static const char *first_group(const struct node_limits *limits)
{
	VECTOR_EACH(entry, &limits->accounts) {
		if ((*entry)[0] == '@' && account_entry_exists(*entry))
			return *entry + 1;
	}
	return NULL;
}

struct error *node_limits_check_account(const struct node_limits *limits,
					const struct account *account)
{
	/* Without root, account_lookup() finds no account but our own. */
	if (limits->is_built_in || geteuid() != 0 || account_list_has(&limits->accounts, account))
		return NULL;

	AUTO_FREE char *setting = node_limits_name_setting(limits, "accounts");
	struct error *error =
		error_create(ERROR_FORBIDDEN, NULL, "This node does not act as %s%s", account->name,
			     limits->accounts.count ? "" : ", nor as any other account yet");

	if (account->uid == 0)
		return error_with_remedy(
			error,
			"Ask an admin to map your user to an ordinary account there. "
			"One with user id 0 counts only if it is named in %s.",
			setting);

	const char *group = first_group(limits);

	if (group)
		return error_with_remedy(error,
					 "Ask an admin to put %s in the group %s there; or to add "
					 "it to %s, and restart the agent.",
					 account->name, group, setting);
	return error_with_remedy(error, "Ask an admin to add %s to %s, and to restart the agent.",
				 account->name, setting);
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

static char *describe_lack_of_accounts(const struct node_limits *limits)
{
	const char *lack = "This agent acts as no account yet, so it refuses every task.";

	if (limits->config_path)
		return text_format("%s Put a line such as `accounts = alice, bob, @developers` in "
				   "%s, and restart it.",
				   lack, limits->config_path);
	return text_format("%s End it with Ctrl-C, and run the same command with those that tasks "
			   "may act as, such as `--accounts alice,bob,@developers`.",
			   lack);
}

static void warn_of_accounts(const struct node_limits *limits, struct text_list *warnings)
{
	AUTO_FREE char *setting = node_limits_name_setting(limits, "accounts");

	if (geteuid() != 0) {
		if (limits->accounts.count)
			text_list_adopt(warnings,
					text_format("This agent is not root, so it acts only as "
						    "itself, and %s has no effect.",
						    setting));
		return;
	}
	if (!limits->accounts.count)
		text_list_adopt(warnings, describe_lack_of_accounts(limits));
	VECTOR_EACH(entry, &limits->accounts) {
		if (!account_entry_exists(*entry))
			text_list_adopt(
				warnings,
				text_format("%s is listed in %s, but this machine has no such %s.",
					    *entry, setting,
					    (*entry)[0] == '@' ? "group" : "account"));
	}
}

static void warn_of_program_dirs(const struct node_limits *limits, struct text_list *warnings)
{
	AUTO_FREE char *setting = node_limits_name_setting(limits, "program-dirs");
	AUTO_FREE char *shell = realpath("/bin/sh", NULL);
	struct stat status;

	VECTOR_EACH(folder, &limits->program_dirs) {
		if (stat(*folder, &status) != 0 || !S_ISDIR(status.st_mode))
			text_list_adopt(warnings,
					text_format("%s is listed in %s, but is not a folder.",
						    *folder, setting));
		else if (status.st_mode & S_IWOTH)
			text_list_adopt(
				warnings,
				text_format(
					"%s is listed in %s, but anyone can put a program there.",
					*folder, setting));
	}
	if (shell && program_dirs_hold(&(struct program_dirs){&limits->program_dirs}, shell))
		text_list_adopt(
			warnings,
			text_format("/bin/sh is allowed by %s, and a shell can start any program.",
				    setting));
}

void node_limits_list_warnings(const struct node_limits *limits, struct text_list *warnings)
{
	if (!limits->is_built_in)
		warn_of_accounts(limits, warnings);
	warn_of_program_dirs(limits, warnings);
}
