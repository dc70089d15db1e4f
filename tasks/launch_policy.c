#include "tasks/launch_policy.h"

#include <pwd.h>

#include "core/base/channel.h"
#include "core/base/file.h"
#include "core/base/words.h"

void launch_policy_init(struct launch_policy *policy)
{
	uid_t uid = geteuid();
	const struct passwd *entry = getpwuid(uid);

	policy->is_root = uid == 0;
	policy->boot_id = file_read_setting("/proc/sys/kernel/random/boot_id");
	/* In a container an account often has only its number. */
	policy->server_account = entry ? text_copy(entry->pw_name) : text_format("%u", uid);
}

void launch_policy_deinit(struct launch_policy *policy)
{
	text_replace(&policy->server_account, NULL);
	text_replace(&policy->boot_id, NULL);
}

const char *launch_policy_account(const struct launch_policy *policy, const struct user *user,
				  int64_t node_id)
{
	const struct node_account *account = user_account_on(user, node_id);

	if (account->uses_server_account && user->role == ROLE_ADMIN && node_id == LOCAL_NODE_ID)
		return policy->server_account;
	return account->os_account;
}

/* Gives `error` the way to map the user to an account that will do. */
static struct error *with_mapping_remedy(const struct launch_policy *policy,
					 const struct user *user, const struct node *node,
					 struct error *error)
{
	bool is_local = node->id == LOCAL_NODE_ID;
	AUTO_FREE char *name = words_quote(user->name);
	AUTO_FREE char *node_name = words_quote(node->name);

	return error_with_remedy(error,
				 "An admin sets it on the Admin page, or on the server's machine "
				 "with `perfboard user set %s --os-account %s%s%s`.",
				 name,
				 is_local && !policy->is_root ? policy->server_account : "ACCOUNT",
				 is_local ? "" : " --node ", is_local ? "" : node_name);
}

/* Whether a program of that account could read the catalog. A root server trusts its admins. */
static bool reaches_server_data(const struct launch_policy *policy, const struct node *node,
				const char *account)
{
	if (policy->is_root)
		return false;
	if (node->id == LOCAL_NODE_ID)
		return true;
	return policy->boot_id &&
	       text_equals(json_get_text(node->about, "boot_id"), policy->boot_id) &&
	       (text_equals(account, policy->server_account) ||
		text_equals(json_get_text(node->about, "account"), policy->server_account));
}

struct error *launch_policy_check_role(const struct user *user)
{
	if (user->is_disabled)
		return error_create(ERROR_FORBIDDEN, "An admin can enable them on the Admin page.",
				    "%s is disabled, and cannot start programs", user->name);
	if (user->role < ROLE_MEMBER)
		return error_create(ERROR_FORBIDDEN, "Ask an admin for the member role.",
				    "%s is a viewer, and viewers cannot start programs",
				    user->name);
	return NULL;
}

struct error *launch_policy_check(const struct launch_policy *policy, const struct user *user,
				  const struct node *node)
{
	const char *account = launch_policy_account(policy, user, node->id);

	TRY(launch_policy_check_role(user));
	if (user->role != ROLE_ADMIN && reaches_server_data(policy, node, account))
		return error_create(ERROR_FORBIDDEN,
				    "Ask an admin to start it, or to join an agent that runs as "
				    "root, so that each member can have an OS account.",
				    "Only admins can start programs on %s: they would run as %s, "
				    "and could read the server's data",
				    node->name, policy->server_account);
	if (!account)
		return with_mapping_remedy(
			policy, user, node,
			error_create(ERROR_FORBIDDEN, NULL,
				     "%s has no OS account to start programs as on %s", user->name,
				     node->name));
	if (node->id == LOCAL_NODE_ID && !policy->is_root &&
	    !text_equals(account, policy->server_account))
		return with_mapping_remedy(
			policy, user, node,
			error_create(ERROR_FORBIDDEN, NULL,
				     "The server runs as %s, so it cannot start programs as %s",
				     policy->server_account, account));
	return NULL;
}

struct error *launch_policy_compose(const struct launch_policy *policy, const struct user *user,
				    const struct node *node, const char *type,
				    const struct task_spec *spec, json_t **out)
{
	const struct text_list *granted = &user_account_on(user, node->id)->service_accounts;
	bool is_admin = user->role == ROLE_ADMIN;

	TRY(launch_policy_check(policy, user, node));
	if (spec)
		TRY(task_spec_check_reach(spec, is_admin));
	*out = message_header(type);
	json_object_set_new(*out, "access",
			    json_pack("{s:o, s:b, s:o}", "user", json_text(user->name),
				      "everything", is_admin, "accounts", json_text_list(granted)));
	json_set_text(*out, "account", launch_policy_account(policy, user, node->id));
	if (spec)
		json_object_set_new(*out, "task", task_spec_to_json(spec, SPEC_WHOLE));
	return NULL;
}
