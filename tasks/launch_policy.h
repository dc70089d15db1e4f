/* Who may start programs on the local node, and as which OS account. */
#pragma once

#include "core/profile/task_spec.h"
#include "store/catalog_users.h"

struct launch_policy {
	char *server_account;
	bool is_root;
};

/* Describes the account that this process runs as. */
void launch_policy_init(struct launch_policy *policy);
void launch_policy_deinit(struct launch_policy *policy);
DEFINE_AUTO_DEINIT(launch_policy)

/* The account that a user maps to, or NULL. It is borrowed from one of the arguments. */
const char *launch_policy_account(const struct launch_policy *policy, const struct user *user);

/* Fails with ERROR_FORBIDDEN unless the user may launch as that account. */
struct error *launch_policy_check(const struct launch_policy *policy, const struct user *user);

/* Fails with ERROR_FORBIDDEN unless the user's role allows the task's kind of target. */
struct error *launch_policy_check_target(const struct user *user, const struct task_spec *spec);

/* The "access" of node_protocol.h: whose processes the user may list and attach to. */
json_t *launch_policy_access(const struct user *user);
