#include "tasks/launch_policy.h"

#include <pwd.h>

#include "core/base/text.h"
#include "core/base/words.h"

void launch_policy_init(struct launch_policy *policy)
{
	uid_t uid = geteuid();
	const struct passwd *entry = getpwuid(uid);

	policy->is_root = uid == 0;
	/* In a container an account often has only its number. */
	policy->server_account = entry ? text_copy(entry->pw_name) : text_format("%u", uid);
}

void launch_policy_deinit(struct launch_policy *policy)
{
	text_replace(&policy->server_account, NULL);
}

const char *launch_policy_account(const struct launch_policy *policy, const struct user *user)
{
	const struct node_account *account = user_account_on(user, LOCAL_NODE_ID);

	if (account->uses_server_account && user->role == ROLE_ADMIN)
		return policy->server_account;
	return account->os_account;
}

/* Gives `error` the command that maps the user to an account that will do. */
static struct error *with_mapping_remedy(const struct launch_policy *policy,
					 const struct user *user, struct error *error)
{
	AUTO_FREE char *name = words_quote(user->name);

	return error_with_remedy(
		error, "On the server's machine, run `perfboard user set %s --os-account %s`.",
		name, policy->is_root ? "ACCOUNT" : policy->server_account);
}

struct error *launch_policy_check(const struct launch_policy *policy, const struct user *user)
{
	const char *account = launch_policy_account(policy, user);

	if (user->role < ROLE_MEMBER)
		return error_create(ERROR_FORBIDDEN, "Ask an admin for the member role.",
				    "%s is a viewer, and viewers cannot start programs",
				    user->name);
	if (!policy->is_root && user->role != ROLE_ADMIN)
		return error_create(ERROR_FORBIDDEN,
				    "Ask an admin to start it, or to run the server as root so "
				    "that each member can have an OS account.",
				    "Only admins can start programs here: they would run as %s, "
				    "and could read the server's data",
				    policy->server_account);
	if (!account)
		return with_mapping_remedy(policy, user,
					   error_create(ERROR_FORBIDDEN, NULL,
							"%s has no OS account to start programs as",
							user->name));
	if (!policy->is_root && !text_equals(account, policy->server_account))
		return with_mapping_remedy(
			policy, user,
			error_create(ERROR_FORBIDDEN, NULL,
				     "The server runs as %s, so it cannot start programs as %s",
				     policy->server_account, account));
	return NULL;
}

struct error *launch_policy_check_target(const struct user *user, const struct task_spec *spec)
{
	return task_spec_check_reach(spec, user->role == ROLE_ADMIN);
}

json_t *launch_policy_access(const struct user *user)
{
	return json_pack("{s:b, s:o}", "everything", user->role == ROLE_ADMIN, "accounts",
			 json_text_list(&user_account_on(user, LOCAL_NODE_ID)->service_accounts));
}
